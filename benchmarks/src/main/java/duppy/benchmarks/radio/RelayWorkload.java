package duppy.benchmarks.radio;

import duppy.benchmarks.harness.CpuClock;
import duppy.benchmarks.harness.Metric;
import duppy.benchmarks.harness.Sample;
import duppy.benchmarks.harness.Verify;
import duppy.benchmarks.harness.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A server that lives through all rounds. Each has a new stream and new listeners. */
final class RelayWorkload implements Workload {
  private final RelayKind kind;
  private final int listeners;
  private @Nullable Relay relay;
  private int streams;

  RelayWorkload(RelayKind kind, int listeners) {
    this.kind = kind;
    this.listeners = listeners;
  }

  @Override
  public Sample measure(Duration length) throws Exception {
    if (relay == null) {
      relay = new Relay(kind);
    }
    String mount = "/stream" + ++streams;
    Programme programme = new Programme(length);
    try (Socket source = relay.source(mount);
        Audience audience = new Audience(programme)) {
      for (int i = 0; i < listeners; i++) {
        audience.add(relay.connect(), mount);
      }
      FutureTask<Integer> listening = new FutureTask<>(audience::listen);
      Thread.ofPlatform().name("audience").daemon().start(listening);
      awaitAll("greeted listeners", audience.greeted, listening);
      double cpuPercent = play(programme, source.getOutputStream(), relay.cpu());
      awaitAll("listeners with the whole stream", audience.satisfied, listening);
      source.shutdownOutput();
      Verify.count("ended streams", listeners, listening.get(20, TimeUnit.SECONDS));
      Histogram delay = audience.delayNanos;
      Verify.count(
          "timed blocks",
          (long) listeners * (programme.blocks - Programme.LEAD_IN),
          delay.getTotalCount());
      return Sample.of(Metric.CPU, cpuPercent)
          .and(Metric.DELAY, delay.getValueAtPercentile(50) / 1e6)
          .and(Metric.DELAY_P99, delay.getValueAtPercentile(99) / 1e6);
    }
  }

  private void awaitAll(String what, LongAdder count, Future<Integer> listening) throws Exception {
    Verify.reaches(what, listeners, () -> listening.isDone() ? listeners : count.sum());
    if (listening.isDone()) {
      throw new IOException(listening.get() + " streams ended too soon.");
    }
  }

  /** Sends each block at its time, and returns the share of a core that the timed ones cost. */
  private static double play(Programme programme, OutputStream source, CpuClock cpu)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    long timedFrom = 0;
    long cpuBefore = 0;
    for (int block = 0; block < programme.blocks; block++) {
      if (block == Programme.LEAD_IN) {
        timedFrom = System.nanoTime();
        cpuBefore = cpu.nanos();
      }
      programme.send(block, source);
      Thread.sleep(Programme.PERIOD.multipliedBy(block + 1L).minusNanos(System.nanoTime() - start));
    }
    return 100.0 * (cpu.nanos() - cpuBefore) / (System.nanoTime() - timedFrom);
  }

  @Override
  public void close() {
    if (relay != null) {
      relay.close();
    }
  }
}
