package duppy.api.internal.cancel;

/** Why code may no longer wait. Each is stronger than the one before. */
public enum Cause {
  NONE,
  CANCEL,
  /** Also interrupts. */
  TIMEOUT;

  public Cause max(Cause other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
