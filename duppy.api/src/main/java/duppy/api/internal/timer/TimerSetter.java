package duppy.api.internal.timer;

/** Sets timers and takes them off, for any thread. */
public interface TimerSetter {
  void setTimer(Timer timer, long deadlineNanos, long nowNanos);

  /** Returns whether the timer was set, in which case it will not fire. */
  boolean cancelTimer(Timer timer);
}
