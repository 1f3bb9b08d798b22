package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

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
