package duppy.benchmarks.sockets;

/** Finds the ends of requests in a stream, without copying it. */
final class RequestScanner {
  private int matched;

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
