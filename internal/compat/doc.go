// Package compat tests that this version opens what earlier ones wrote. Its fixtures never change: a new format gets a new folder.
package compat
