package duppy.examples.radio;

import java.io.IOException;

/** A request that will not be served. The message tells the client why. */
final class Refusal extends IOException {
  private static final long serialVersionUID = 1;

  private final String status;
  private final String[] headers;

  Refusal(String status, String reason, String... headers) {
    super(reason);
    this.status = status;
    this.headers = headers;
  }

  static Refusal badRequest(String reason) {
    return new Refusal("400 Bad Request", reason);
  }

  Reply reply() {
    String reason = Text.escape(String.valueOf(getMessage()));
    return Reply.of(status, "text/plain; charset=utf-8", reason + "\n", headers);
  }
}
