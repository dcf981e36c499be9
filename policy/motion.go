package policy

// MayPoint reports whether the role may move the pointer.
func (p *Policy) MayPoint(role string) bool { return role != "observer" }
