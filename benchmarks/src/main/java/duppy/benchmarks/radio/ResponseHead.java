package duppy.benchmarks.radio;

import duppy.benchmarks.harness.Verify;

/** The status line and headers of a response, which must be a success. */
final class ResponseHead {
  private final StringBuilder text = new StringBuilder();
  private boolean complete;

  /** Returns whether that was its last byte. */
  boolean add(byte next) {
    text.append((char) next);
    complete = next == '\n' && text.indexOf("\r\n\r\n", text.length() - 4) >= 0;
    if (complete) {
      Verify.that(text.indexOf(" 200 ") == "HTTP/1.x".length(), "The server refused:\n" + text);
    }
    return complete;
  }

  boolean isComplete() {
    return complete;
  }
}
