package duppy.integration.contract;

import duppy.api.Execution;
import duppy.api.Priority;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One worker's dispatch rules and timers, written the slow and obvious way. */
final class ReferenceWorker {
  /** When it runs, it cancels the task numbered {@code victim} and then adds its children. */
  record Plan(Priority priority, int delayMillis, int victim, List<Plan> children) {}

  private record Entry(int number, Plan plan, long dueMillis) {}

  final List<String> trace = new ArrayList<>();

  private final List<Entry> timers = new ArrayList<>();
  private final List<Entry> ready = new ArrayList<>();
  private final Set<Integer> started = new HashSet<>();
  private final Set<Integer> cancelled = new HashSet<>();
  private int added;
  private long nowMillis;

  void add(Plan plan) {
    (plan.delayMillis == 0 ? ready : timers)
        .add(new Entry(added++, plan, nowMillis + plan.delayMillis));
  }

  void advance(int millis) {
    long end = nowMillis + millis;
    for (; ; nowMillis++) {
      List<Entry> due = timers.stream().filter(timer -> timer.dueMillis == nowMillis).toList();
      timers.removeAll(due);
      ready.addAll(due);
      while (!ready.isEmpty()) {
        ready.stream().filter(ReferenceWorker::isImmediate).toList().forEach(this::run);
        ready.stream()
            .filter(entry -> !isImmediate(entry) && !cancelled.contains(entry.number))
            .sorted(Comparator.comparingInt(entry -> entry.plan.priority.rank()))
            .limit(1)
            .toList()
            .forEach(this::run);
        ready.removeIf(entry -> cancelled.contains(entry.number));
      }
      if (nowMillis == end) {
        return;
      }
    }
  }

  static String line(int number, long millis, boolean cancelledItsVictim) {
    return number + " at " + millis + (cancelledItsVictim ? ", cancelling" : "");
  }

  private void run(Entry entry) {
    ready.remove(entry);
    if (cancelled.contains(entry.number)) {
      return;
    }
    started.add(entry.number);
    int victim = entry.plan.victim;
    boolean cancels = victim < added && !started.contains(victim);
    if (cancels) {
      cancelled.add(victim);
    }
    trace.add(line(entry.number, nowMillis, cancels));
    entry.plan.children.forEach(this::add);
  }

  private static boolean isImmediate(Entry entry) {
    return entry.plan.priority.execution() == Execution.IMMEDIATE;
  }
}
