package duppy.api.internal.admission;

/** Workers of which the first may be said to run a job. */
public final class FakeWorkers implements Chooser.Workers {
  private final int count;
  boolean firstRunsJob;

  public FakeWorkers(int count) {
    this.count = count;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public boolean runsJob(int worker) {
    return worker == 0 && firstRunsJob;
  }
}
