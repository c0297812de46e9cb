package gateway

import "syscall"

// yieldCore lets another thread that waits for this core have it. Linux tends to queue a socket's reader on its
// writer's core, so a client or a proxy on this machine would otherwise wait for the rest of the comparisons.
func yieldCore() {
	_, _, _ = syscall.Syscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) // It cannot fail.
}
