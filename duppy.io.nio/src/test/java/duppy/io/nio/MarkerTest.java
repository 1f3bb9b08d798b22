package duppy.io.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MarkerTest extends SocketFixture {
  private String before(Marker marker, String input) throws IOException {
    return new String(io.connection(new Script(input)).readUntil(marker, 1 << 24), UTF_8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      textBlock =
          """
          ;+            ~ a;;;b      ~ ;
          \\s*;         ~ a  ;b      ~ '  ;'
          abcd|bc       ~ abcd       ~ bc
          (?i)end\\.    ~ the End.   ~ End.
          é+!           ~ caféé!     ~ éé!
          <.+>          ~ a<Å>       ~ <Å>
          []x]          ~ ab]        ~ ]
          [a-z&&[^ab]]  ~ abc        ~ c
          \\p{Upper}{2} ~ aBcDEF     ~ DE
          (?:a|)*b      ~ xaab       ~ aab
          """)
  void theMatchThatEndsFirstWinsAndOfThoseTheLongest(String regex, String input, String match)
      throws IOException {
    Marker marker = Marker.pattern(regex);
    assertThat(before(marker.inclusive(), input)).isEqualTo(before(marker, input) + match);
  }

  @Test
  void aDotCrossesLinesOnlyWhenAskedTo() throws IOException {
    assertThat(before(Marker.pattern("a.b"), "a\nb a-b")).isEqualTo("a\nb ");
    assertThat(before(Marker.pattern("(?s)a.b"), "a\nb a-b")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      textBlock =
          """
          a*            ~ before any byte
          ''            ~ before any byte
          ^a            ~ anchor
          a$            ~ anchor
          a(?=b)        ~ look-around
          a(?i)b        ~ flags
          (a)\\1        ~ escape
          \\bx          ~ escape
          a++           ~ possessive
          [é]           ~ beyond ASCII
          [\\u0100]     ~ no byte
          (a            ~ Unclosed
          (a{999}){999} ~ smaller repeat counts
          ((){999}){999}a ~ smaller repeat counts
          """)
  void aPatternThatCannotBeAMarkerIsRefusedWithTheReason(String regex, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Marker.pattern(regex))
        .withMessageContaining(reason);
  }

  @Test
  void emptyAndOversizedMarkersAreRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> Marker.of(""));
    assertThatIllegalArgumentException().isThrownBy(() -> Marker.pattern("a".repeat(1_001)));
  }

  @Test
  void aDelimiterIsFoundAfterFalseStartsThatOverlapIt() throws IOException {
    assertThat(before(Marker.of("aabaaab"), "aabaabaaaabaaab")).isEqualTo("aabaabaa");
  }

  /** Searching again from the start at each byte, or backtracking, would take hours. */
  @Test
  void hostileInputThatComesByteByByteIsReadInOnePass() throws IOException {
    int length = 1 << 20;
    for (Marker marker : List.of(Marker.pattern("(a+)+b"), Marker.of("a".repeat(50_000) + "b"))) {
      Connection connection =
          io.connection(
              new Script() {
                @Override
                public int read(ByteBuffer target) {
                  target.put((byte) 'a');
                  return 1;
                }
              });
      assertThatThrownBy(() -> connection.readUntil(marker, length))
          .isInstanceOf(TooLongException.class);
      assertThat(connection.buffered()).isEqualTo(length);
    }
  }
}
