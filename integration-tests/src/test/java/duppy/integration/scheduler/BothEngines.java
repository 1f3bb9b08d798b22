package duppy.integration.scheduler;

import duppy.api.Event;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a class's tests on each engine for computations. */
@ParameterizedClass
@ValueSource(strings = {"mounted", "portable"})
abstract class BothEngines extends Fixture {
  @Parameter String engine;

  @Override
  String engine() {
    return engine;
  }

  /** Parks until cancelled or stopped. */
  boolean parkForever() {
    s.await(Event.delay(LONG));
    return true;
  }
}
