package duppy.spring;

/** A mistake in the application's use of Duppy, which stops its start. */
final class SetupException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  final String problem;
  final String mend;

  SetupException(String problem, String mend) {
    super(problem + " " + mend);
    this.problem = problem;
    this.mend = mend;
  }
}
