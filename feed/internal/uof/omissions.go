package uof

// The causes by which omissions are counted.
const (
	unknownMessageType  = "unknown_message_type"
	unfollowedProducer  = "unfollowed_producer"
	unavailableProducer = "unavailable_producer"
	unknownStatus       = "unknown_status"
	invalidValue        = "invalid_value"
	overLimit           = "over_limit"
	resultWithoutMarket = "result_without_market"
	unclassifiedMarket  = "unclassified_market"
	unreadableStart     = "unreadable_start"
	unavailableNames    = "unavailable_names"
	unnamedOutcome      = "unnamed_outcome"
)

func (d *decoder) omit(cause, example string) { d.out.Report().Omit(cause, clip(example)) }
