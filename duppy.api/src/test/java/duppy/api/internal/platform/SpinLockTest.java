package duppy.api.internal.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class SpinLockTest {
  @Test
  void aLongWaitForTheLockDoesNotUseUpTheCallersPermit() throws InterruptedException {
    SpinLock lock = new SpinLock();
    lock.lock();
    Thread contender =
        Thread.ofPlatform()
            .daemon()
            .start(() -> {
              LockSupport.unpark(Thread.currentThread());
              lock.lock();
              LockSupport.park();
            });
    while (contender.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    lock.unlock();
    assertThat(contender.join(Duration.ofSeconds(5))).isTrue();
  }
}
