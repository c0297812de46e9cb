//go:build unix

package testdb

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// unprivileged gives cmd and its folder to nobody if the test runs as root, which PostgreSQL refuses.
func unprivileged(cmd *exec.Cmd, dir string) error {
	cmd.Dir = dir
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(dir, nobody, nobody)
}

// detach keeps a Ctrl-C from ending the supervisor before it has tidied up.
func detach(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setpgid = true
}
