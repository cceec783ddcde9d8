package keyspace

import (
	"encoding/json"
	"fmt"
)

// FormatVersion is that of everything stored under a Prefix.
const FormatVersion = 1

// Head is the value of the head key. Every transaction requires the Head
// before it and writes its own.
type Head struct {
	Format int `json:"format"`
	// Epoch counts the writers that have claimed the prefix.
	Epoch uint64 `json:"epoch"`
	// Serial counts a writer's transactions, failed ones too, so that no two
	// write the same Head.
	Serial uint64 `json:"serial"`
	// Version is that of the last change committed.
	Version uint64 `json:"version"`
}

func (h Head) String() string {
	return fmt.Sprintf(`{"format":%d,"epoch":%d,"serial":%d,"version":%d}`, h.Format, h.Epoch, h.Serial, h.Version)
}

// ParseHead reads what String wrote.
func ParseHead(value []byte) (Head, error) {
	var h Head
	if err := json.Unmarshal(value, &h); err != nil || h.Format < 1 {
		return h, fmt.Errorf("the head key holds %.60q, which is not fakeapi's: choose another prefix", value)
	}
	if h.Format > FormatVersion {
		return h, fmt.Errorf("the data has format %d and this release reads up to %d: upgrade Podstorm", h.Format, FormatVersion)
	}
	return h, nil
}
