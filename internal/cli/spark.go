package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/db/spark"
)

// sparkFlags move a command's work to a cluster.
type sparkFlags struct{ cluster spark.Cluster }

func (f *sparkFlags) addSparkFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.cluster.Master, "spark", "", usage+" on the Spark at `MASTER`, such as spark://host:7077, yarn or local[4]")
	cmd.Flags().StringArrayVar(&f.cluster.Settings, "spark-conf", nil, "give Spark this `KEY=VALUE`, such as spark.executor.memory=8g; repeatable")
}

func (f *sparkFlags) onSpark() bool { return f.cluster.Master != "" }

func (f *sparkFlags) checkSpark(cmd *cobra.Command) error {
	if !f.onSpark() && (cmd.Flags().Changed("spark") || len(f.cluster.Settings) > 0) {
		return usageErrorf("name Spark's master, as in --spark spark://host:7077")
	}
	return nil
}

// untilStopped lets stint end its application first, which would otherwise keep the cluster's cores.
func untilStopped(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}
