package engine

// SetWorkingSet changes how many markets stay unpacked between steps.
func (e *Engine) SetWorkingSet(markets int) { e.workingSet = markets }
