package reconciler

import (
	"slices"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/reconcile"
)

func TestADifferenceStandsUntilItsGatewayAgrees(t *testing.T) {
	r := New(Config{Metrics: prometheus.NewRegistry()})
	differs := reconcile.Result{URL: "a", Outcome: reconcile.Differed, Comparison: &reconcile.Comparison{Total: 2}}
	mended := differs
	mended.AfterFix = &reconcile.Result{Outcome: reconcile.Agreed}
	for i, step := range []struct {
		result reconcile.Result
		want   []Unmended
	}{
		{differs, []Unmended{{"a", 0, 2}}},
		{reconcile.Result{URL: "a", Outcome: reconcile.Failed}, []Unmended{{"a", 0, 2}}},
		{reconcile.Result{URL: "b", Outcome: reconcile.Agreed}, []Unmended{{"a", 0, 2}}},
		{reconcile.Result{URL: "a", Outcome: reconcile.Agreed}, nil},
		{mended, nil},
	} {
		r.record(&Reconciliation{Report: reconcile.Report{Outcome: step.result.Outcome, Time: int64(i), Gateways: []reconcile.Result{step.result}}})
		if got := r.Unmended(); !slices.Equal(got, step.want) {
			t.Errorf("after run %d: got %v, want %v", i, got, step.want)
		}
	}
}
