//go:build !linux

package gateway

func yieldCore() {}
