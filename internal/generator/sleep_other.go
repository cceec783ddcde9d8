//go:build !linux

package generator

import "time"

const timerSlack = 0

func sleepExactly(d time.Duration) { time.Sleep(d) }
