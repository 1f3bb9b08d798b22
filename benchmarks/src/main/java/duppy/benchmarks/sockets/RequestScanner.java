package duppy.benchmarks.sockets;

import java.nio.ByteBuffer;

/** Finds the ends of requests in a stream, without copying it. */
final class RequestScanner {
  private int matched;

  /** Returns how many requests end in the first {@code length} bytes of {@code input}. */
  int requestsIn(ByteBuffer input, int length) {
    int requests = 0;
    for (int i = 0; i < length; i++) {
      if (endsRequest(input.get(i))) {
        requests++;
      }
    }
    return requests;
  }

  boolean endsRequest(byte next) {
    if (next == ((matched & 1) == 0 ? '\r' : '\n')) {
      matched++;
    } else {
      matched = next == '\r' ? 1 : 0;
    }
    if (matched < Server.END_OF_REQUEST.length()) {
      return false;
    }
    matched = 0;
    return true;
  }
}
