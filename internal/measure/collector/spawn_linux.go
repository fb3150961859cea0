package collector

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// ClaimRanks returns the first of the numbers that some spawned ranks have in their job. Each of those
// ranks asks, on whatever node, with the same name for their world and with a number that is no greater.
//
// A claim is a file named after its first number, which tells its world and its size, and so where the next would be.
func ClaimRanks(folder, job, world string, from, size int) (first int, err error) {
	world = digest(world)
	for first = from; ; {
		path := filepath.Join(folder, fmt.Sprintf(".ranks-%s-%d", digest(job), first))
		owner, taken, err := claimOrRead(path, world, size)
		if err != nil || owner == world {
			return first, err
		}
		first += max(taken, 1)
	}
}

func claimOrRead(path, world string, size int) (owner string, taken int, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		_, err = fmt.Fprintln(file, size, world)
		return world, size, errors.Join(err, file.Close())
	} else if !errors.Is(err, fs.ErrExist) {
		return "", 0, err
	}
	const patience = 10 * time.Second // for its creator to fill it
	for pause := time.Millisecond; ; pause *= 2 {
		content, _ := os.ReadFile(path) // what cannot be read cannot be scanned
		if _, err = fmt.Sscanf(string(content), "%d %s\n", &taken, &owner); err == nil && len(owner) == len(world) {
			return owner, taken, nil
		} else if pause > patience {
			return "", 0, fmt.Errorf("%s is empty or damaged", path)
		}
		time.Sleep(pause)
	}
}

// MarkSpawned says that this member's rank was spawned, until it leaves.
func (m *Member) MarkSpawned() error { return m.locks.share(spawnedLock) }

// HasSpawned reports whether any other member is so marked.
func (m *Member) HasSpawned() bool { return m.locks.heldByOthers(spawnedLock) }
