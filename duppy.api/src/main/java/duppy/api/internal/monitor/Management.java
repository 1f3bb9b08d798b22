package duppy.api.internal.monitor;

import duppy.api.Scheduler;
import duppy.api.SchedulerMXBean;
import duppy.api.Snapshot;
import duppy.api.internal.support.Log;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The MXBean. This class is loaded only if one was asked for. */
public final class Management implements SchedulerMXBean {
  private final Scheduler<?> scheduler;

  private Management(Scheduler<?> scheduler) {
    this.scheduler = scheduler;
  }

  /** Returns what unregisters it. */
  public static Runnable register(String name, Scheduler<?> scheduler) {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    String value = name.matches("[\\w .-]+") ? name : ObjectName.quote(name);
    try {
      ObjectName objectName = new ObjectName("duppy:type=Scheduler,name=" + value);
      server.registerMBean(new Management(scheduler), objectName);
      return () -> unregister(server, objectName);
    } catch (InstanceAlreadyExistsException e) {
      throw new IllegalStateException(
          "Another scheduler's MXBean is named " + value + ". Give this one another name.", e);
    } catch (JMException e) {
      throw new IllegalStateException("Could not register the MXBean " + value + ".", e);
    }
  }

  private static void unregister(MBeanServer server, ObjectName name) {
    try {
      server.unregisterMBean(name);
    } catch (JMException e) {
      Log.write(Level.DEBUG, "The MXBean was already unregistered.", e);
    }
  }

  @Override
  public String getPool() {
    return scheduler.snapshot().pool();
  }

  @Override
  public String getEngine() {
    return scheduler.snapshot().engine();
  }

  @Override
  public int getWorkers() {
    return scheduler.snapshot().workers();
  }

  @Override
  public int getSlots() {
    return scheduler.snapshot().slots();
  }

  @Override
  public int getSlotsInUse() {
    return scheduler.snapshot().slotsInUse();
  }

  @Override
  public long getFailures() {
    return scheduler.snapshot().failures();
  }

  @Override
  public List<Snapshot.Count> getCounts() {
    return scheduler.snapshot().counts();
  }

  @Override
  public List<Snapshot.BandCount> getBands() {
    return scheduler.snapshot().bands();
  }

  @Override
  public List<Snapshot.GateCount> getGates() {
    return scheduler.snapshot().gates();
  }

  @Override
  public Map<Integer, Long> getLatenessP50Nanos() {
    return lateness(Snapshot.Lateness::p50);
  }

  @Override
  public Map<Integer, Long> getLatenessP99Nanos() {
    return lateness(Snapshot.Lateness::p99);
  }

  @Override
  public Map<Integer, Long> getLatenessMaxNanos() {
    return lateness(Snapshot.Lateness::max);
  }

  @Override
  public String dump() {
    return scheduler.dump();
  }

  private Map<Integer, Long> lateness(Function<Snapshot.Lateness, Duration> figure) {
    Map<Integer, Long> byRank = new TreeMap<>();
    scheduler
        .snapshot()
        .lateness()
        .forEach((rank, all) -> byRank.put(rank, figure.apply(all).toNanos()));
    return byRank;
  }
}
