package uof

import "encoding/json"

// spent is the part of an account that another writer must know.
type spent struct {
	LastRequest int64      `json:"last_request"`
	Spent       []spending `json:"spent"`
}

// spentText keeps Spent from encoding the same list for every commit.
type spentText struct {
	lastRequest int64
	count       int
	text        string
}

// Spent implements feed.Spender.
func (d *decoder) Spent() string {
	a := d.accounts.Get("")
	known := &d.spent
	if a != nil && (a.LastRequest != known.lastRequest || len(a.Spent) != known.count) {
		text, _ := json.Marshal(spent{a.LastRequest, a.Spent}) // It has only numbers.
		*known = spentText{a.LastRequest, len(a.Spent), string(text)}
	}
	return known.text
}

// Inherit implements feed.Spender.
func (d *decoder) Inherit(text string) error {
	var s spent
	err := json.Unmarshal([]byte(text), &s)
	a := d.accounts.Edit("")
	a.LastRequest = s.LastRequest
	a.Spent = s.Spent
	return err
}
