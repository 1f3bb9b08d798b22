package duppy.api.internal.runner;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import duppy.api.internal.platform.Platform;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TimeChargesTest {
  private final Platform platform = mock(Platform.class);
  private final Payer payer = mock(Payer.class);
  private final TimeCharges charges = new TimeCharges(platform, new RoundClock(platform));

  @BeforeEach
  void letTheJobLastFrom100To130() {
    when(platform.nowNanos()).thenReturn(100L, 130L);
  }

  @Test
  void aJobThatWasBlockedIsChargedButHasNotComputed() {
    charges.beginWith(payer);
    charges.noteBlocked();
    charges.end();

    verify(payer).charge(30);
    verifyNoMoreInteractions(payer);
  }

  @Test
  void aBlockedJobThatNobodyPaysForSaysNothingOfTheNext() {
    charges.noteBlocked();
    charges.end();

    charges.beginWith(payer);
    charges.end();

    verify(payer).noteComputed(30, 130);
  }
}
