// Package composetest runs docker-compose.yml on a real engine. The Makefile starts its tests.
package composetest
