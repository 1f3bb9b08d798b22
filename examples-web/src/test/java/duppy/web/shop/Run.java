package duppy.web.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;

/** One run of the command line in this JVM, with all that it and its libraries printed. */
record Run(int status, String output) {
  static Run of(String... arguments) {
    PrintStream out = System.out;
    PrintStream err = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream both = new PrintStream(printed, true, UTF_8);
    System.setOut(both);
    System.setErr(both);
    try {
      PrintWriter writer = new PrintWriter(both, true, UTF_8);
      return new Run(Shop.run(writer, writer, arguments), printed.toString(UTF_8));
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
  }

  void assertOneLine(int expectedStatus, String part) {
    assertThat(output).hasLineCount(1).startsWith("web: ").contains(part);
    assertThat(status).isEqualTo(expectedStatus);
  }
}
