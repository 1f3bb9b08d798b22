package duppy.integration.scheduler.monitoring;

import static duppy.api.Priority.direct;
import static duppy.api.Priority.immediate;
import static duppy.api.Priority.threaded;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.integration.scheduler.fixtures.BothEngines;
import duppy.testkit.VirtualScheduler;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Recordings with the settings that the JDK ships. */
class FlightRecorderTest extends BothEngines {
  @TempDir Path folder;

  @Name("test.Step")
  static final class Step extends jdk.jfr.Event {
    String name;

    static boolean commit(String name) {
      Step step = new Step();
      step.name = name;
      step.commit();
      return true;
    }
  }

  @Test
  void aLongTaskAndALongParkAreRecorded() throws Exception {
    start(on("domains:1").flightRecorder());
    List<RecordedEvent> events =
        record(() -> {
          s.submit(direct(3), () -> s.blocking(() -> s.await(Event.delay(ofMillis(30)))));
          s.spawn(
                  direct(4),
                  () -> {
                    s.reschedule(direct(4), ofMillis(100));
                    return s.blocking(() -> s.await(Event.delay(ofMillis(5))));
                  })
              .join();
        });
    assertThat(field(events, "duppy.TaskRun", "priority")).contains("direct(3)", "direct(4)");
    assertThat(field(events, "duppy.Park", "waitedFor")).contains("[delay(PT0.1S)]");
  }

  @Test
  void aRankedThreadIsRecordedWithItsNameAndPriority() throws Exception {
    start(on("domains:1").flightRecorder());
    Thread thread =
        s.threadFactory(direct(3))
            .newThread(() -> {
              s.reschedule(direct(4), ofMillis(100));
              for (long began = System.nanoTime(); System.nanoTime() - began < 3_000_000; ) {
                Step.commit("in the thread");
              }
            });
    thread.setName("checkout");
    List<RecordedEvent> events =
        record(() -> {
          thread.start();
          until(() -> !thread.isAlive());
          runOne(direct(9));
        });
    assertThat(events)
        .filteredOn(event -> event.getEventType().getName().equals("duppy.TaskRun"))
        .anyMatch(event ->
            "checkout".equals(event.getString("rankedThread")) && event.getInt("rank") == 4);
    assertThat(field(events, "duppy.Park", "waitedFor")).contains("[delay(PT0.1S)]");
  }

  @Test
  void aLateTickIsRecordedWithItsHolder() throws Exception {
    var virtual = VirtualScheduler.of(on("domains:1").flightRecorder(), 0);
    adopt(virtual);
    s.start();
    s.every(direct(0), ofMillis(20), _ -> {});
    s.submit(direct(30), () -> virtual.spend(ofMillis(70)));
    assertThat(record(() -> virtual.advance(ofMillis(100))))
        .filteredOn(event -> event.getEventType().getName().equals("duppy.LateTick"))
        .singleElement()
        .satisfies(event -> {
          assertThat(event.getDuration("lateness")).isEqualTo(ofMillis(50));
          assertThat(event.getString("holders")).contains("direct(30) on duppy-");
        });
  }

  @Test
  void eventsOfComputationsAndPlainTasksOnOneThreadAreAllRecorded() throws Exception {
    start(on("domains:1").maxBlocking(1));
    List<String> expected = new ArrayList<>();
    List<RecordedEvent> events =
        record(() -> {
          for (Priority priority : List.of(immediate(), direct(0), threaded(0))) {
            s.spawn(priority, () -> Step.commit("computation " + priority)).join();
            s.submit(priority, () -> Step.commit("task " + priority));
            runOne(priority);
            expected.addAll(List.of("computation " + priority, "task " + priority));
          }
        });
    assertThat(field(events, "test.Step", "name")).containsExactlyInAnyOrderElementsOf(expected);
  }

  private List<RecordedEvent> record(Runnable work) throws Exception {
    Path file = folder.resolve("recording.jfr");
    try (Recording recording = new Recording(jdk.jfr.Configuration.getConfiguration("default"))) {
      recording.start();
      work.run();
      s.stop();
      recording.stop();
      recording.dump(file);
    }
    return RecordingFile.readAllEvents(file);
  }

  private static List<String> field(List<RecordedEvent> events, String type, String name) {
    return events.stream()
        .filter(event -> event.getEventType().getName().equals(type))
        .map(event -> event.getString(name))
        .toList();
  }
}
