package xray

import (
	"testing"

	"github.com/tracefold/tracefold/core/fault"
	"github.com/tracefold/tracefold/core/format/formattest"
)

func TestLimitOfRecords(t *testing.T) {
	if err := (&log{kept: maxEvents}).checkLimit(); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	formattest.WantFault(t, (&log{kept: maxEvents + 1}).checkLimit(), fault.OutOfMemory, "60 million")
}
