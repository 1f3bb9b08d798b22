package duppy.benchmarks;

import duppy.benchmarks.contention.ContentionRow;
import duppy.benchmarks.coordination.CoordinationRows;
import duppy.benchmarks.footprint.FootprintRow;
import duppy.benchmarks.gate.GateRow;
import duppy.benchmarks.harness.Row;
import duppy.benchmarks.harness.Sizes;
import duppy.benchmarks.ivar.IVarRow;
import duppy.benchmarks.jdbc.JdbcRow;
import duppy.benchmarks.jetty.JettyRow;
import duppy.benchmarks.overload.BandsRow;
import duppy.benchmarks.overload.SyncRow;
import duppy.benchmarks.radio.RadioRow;
import duppy.benchmarks.resume.ResumeRow;
import duppy.benchmarks.scaling.ScalingRow;
import duppy.benchmarks.sockets.SocketRow;
import duppy.benchmarks.sockets.TickSocketsRow;
import duppy.benchmarks.tasks.TaskRows;
import duppy.benchmarks.threads.ThreadsRow;
import duppy.benchmarks.tick.TickRows;
import duppy.benchmarks.timers.TimerRow;
import duppy.benchmarks.tomcat.TomcatRow;
import duppy.benchmarks.web.WebRow;
import java.util.List;

/** Every benchmark, in the order of the report. */
final class Catalog {
  private Catalog() {}

  static List<Row> rows(Sizes sizes) {
    return List.of(
        WebRow.of(sizes),
        TickSocketsRow.of(sizes),
        TickRows.tick(sizes),
        TickRows.uneven(sizes),
        TickRows.threaded(),
        TickRows.idle(),
        SocketRow.of(sizes),
        TaskRows.execute(sizes),
        TaskRows.submit(sizes),
        TaskRows.ranked(sizes),
        TaskRows.threaded(sizes),
        TimerRow.of(sizes),
        ResumeRow.of(sizes),
        ThreadsRow.of(sizes),
        ContentionRow.of(sizes),
        JettyRow.of(sizes),
        TomcatRow.of(sizes),
        GateRow.of(sizes),
        JdbcRow.of(sizes),
        BandsRow.of(),
        SyncRow.of(sizes),
        CoordinationRows.channel(sizes),
        CoordinationRows.scope(sizes),
        CoordinationRows.timeout(sizes),
        IVarRow.of(sizes),
        RadioRow.of(sizes),
        FootprintRow.of(sizes),
        ScalingRow.of(sizes),
        TaskRows.monitoring(sizes));
  }
}
