package feed

// Notice reports something that happened to a feed.
type Notice struct {
	Kind NoticeKind
	Feed string
	// Detail is empty for the kinds that are only worth counting.
	Detail string
}

// NoticeKind names a kind of Notice.
type NoticeKind string

// The kinds of Notice.
const (
	NoticeSnapshot   NoticeKind = "snapshot"
	NoticeGap        NoticeKind = "gap"
	NoticeEarly      NoticeKind = "early"
	NoticeRepeat     NoticeKind = "repeat"
	NoticeFenced     NoticeKind = "fenced"
	NoticeForeign    NoticeKind = "foreign"
	NoticeNewEpoch   NoticeKind = "new_epoch"
	NoticeHeld       NoticeKind = "held"
	NoticeUnreadable NoticeKind = "unreadable"
	NoticeInvalid    NoticeKind = "invalid"
	NoticeMismatch   NoticeKind = "mismatch"
	NoticeSilent     NoticeKind = "silent"
	NoticeLate       NoticeKind = "late"
	NoticeBacklog    NoticeKind = "backlog"
	NoticeFailover   NoticeKind = "failover"
	NoticeDisputed   NoticeKind = "disputed"
	NoticeDrift      NoticeKind = "drift"
	NoticeRemark     NoticeKind = "remark"
	NoticeWildSeq    NoticeKind = "wild_seq"
	NoticeRenumbered NoticeKind = "renumbered"
	NoticeUnknownKey NoticeKind = "unknown_key"
	NoticeOmitted    NoticeKind = "omitted"
	NoticeDoubt      NoticeKind = "doubt"
)

// NoticeKinds lists them all.
var NoticeKinds = []NoticeKind{
	NoticeSnapshot, NoticeGap, NoticeEarly, NoticeRepeat, NoticeFenced, NoticeForeign, NoticeNewEpoch,
	NoticeHeld, NoticeUnreadable, NoticeInvalid, NoticeMismatch, NoticeSilent, NoticeLate, NoticeBacklog,
	NoticeFailover, NoticeDisputed, NoticeDrift, NoticeRemark, NoticeWildSeq, NoticeRenumbered, NoticeUnknownKey,
	NoticeOmitted, NoticeDoubt,
}
