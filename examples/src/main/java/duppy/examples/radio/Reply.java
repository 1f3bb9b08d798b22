package duppy.examples.radio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import duppy.io.nio.Connection;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A whole answer, after which the connection closes. */
record Reply(String head, String body) {
  /** Not {@code RFC_1123_DATE_TIME}, whose day may have one digit, which HTTP forbids. */
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US).withZone(UTC);

  static Reply of(String status, String type, String body, String... more) {
    List<String> headers = new ArrayList<>(List.of(more));
    headers.add("Content-Type: " + type);
    headers.add("Content-Length: " + body.getBytes(UTF_8).length);
    return new Reply(head(status, headers.toArray(String[]::new)), body);
  }

  static String head(String status, String... headers) {
    StringBuilder head = new StringBuilder("HTTP/1.1 ").append(status).append("\r\n");
    for (String header : headers) {
      head.append(Text.escape(header)).append("\r\n");
    }
    return head.append("Date: " + DATE.format(Instant.now()) + "\r\n")
        .append("Server: Duppy radio\r\n")
        .append("Access-Control-Allow-Origin: *\r\n")
        .append("Cache-Control: no-cache, no-store\r\n")
        .append("Expires: Thu, 01 Jan 1970 00:00:00 GMT\r\n")
        .append("Pragma: no-cache\r\n")
        .append("X-Content-Type-Options: nosniff\r\n")
        .append("Connection: close\r\n\r\n")
        .toString();
  }

  /** Parks until the client has hung up, or the connection's deadline has passed. */
  void sendTo(Connection client, boolean withBody) throws IOException {
    client.write(withBody ? head + body : head);
    // A close with input unread resets the connection, and the client may never see the answer.
    client.shutdownOutput();
    client.inputStream().transferTo(OutputStream.nullOutputStream());
  }
}
