package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UploadTest {
  private Duration now = Duration.ZERO;
  private final Upload upload = new Upload(() -> now);

  private void receive(int bytes) {
    upload.endWait(bytes);
    upload.beginWait(null);
  }

  @Test
  void aBodyThatFlowsKeepsItsPlaceUntilItStops() {
    receive(Upload.BYTES_TO_KEEP / 2);
    receive(Upload.BYTES_TO_KEEP / 2);

    now = Upload.KEPT_FOR.minusNanos(1);
    assertThat(upload.isSilent(false)).isFalse();
    now = Upload.KEPT_FOR;
    assertThat(upload.isSilent(false)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"8191, 0", "8192, 1", "30000, 3", "9223372036854775807, 5", "-1, 5"})
  void aFormHasOneBoundedGraceThatFitsItsLength(long length, int seconds) {
    upload.beginWait(null);
    upload.expectForm(length);

    now = Duration.ofSeconds(seconds).minusNanos(1);
    assertThat(upload.isSilent(false)).isFalse();
    now = Duration.ofSeconds(seconds);
    upload.expectForm(length);
    assertThat(upload.isSilent(false)).isTrue();
  }

  @Test
  void aTrickleKeepsNothing() {
    for (int i = 0; i < 100; i++) {
      receive(1);
      assertThat(upload.isSilent(false)).isTrue();
    }
  }

  @Test
  void aRequestThatIsAtWorkIsNotSilent() {
    assertThat(upload.isSilent(false)).isFalse();
    upload.beginWait(null);
    assertThat(upload.isSilent(true)).isFalse();
    upload.beginWait(Thread.currentThread());
    assertThat(upload.isSilent(true)).isFalse();
  }
}
