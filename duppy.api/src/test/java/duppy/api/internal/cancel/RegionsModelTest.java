package duppy.api.internal.cancel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Compares the causes of nested regions with a walk over all of them, and counts the steps. */
class RegionsModelTest {
  private long visits;

  private final class Plain extends Region {
    final boolean shields;
    final boolean hasForks;
    Cause given = Cause.NONE;

    Plain(Regions regions, boolean shields, boolean hasForks) {
      super(regions);
      this.shields = shields;
      this.hasForks = hasForks;
      enter();
    }

    @Override
    boolean isShield() {
      visits++;
      return shields;
    }

    @Override
    protected boolean isScope() {
      return hasForks;
    }
  }

  private static Regions newRegions() {
    Regions regions = PlainThread.regionsOfCaller(_ -> {});
    PlainThread.forgetIfIdle(regions);
    regions.setInterruptible(false);
    return regions;
  }

  @Property(seed = "1")
  void eachScopeHasTheStrongestCauseUpToTheNextShield(@ForAll long seed) {
    Random random = new Random(seed);
    Regions regions = newRegions();
    List<Plain> nested = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      int kind = random.nextInt(8);
      nested.add(new Plain(regions, kind == 0, kind > 3));
    }
    for (int step = 0; step < 6; step++) {
      Plain any = nested.get(random.nextInt(nested.size()));
      if (!any.shields) {
        any.given = any.given.max(random.nextBoolean() ? Cause.CANCEL : Cause.TIMEOUT);
        any.cancel(any.given);
      }
      Cause expected = Cause.NONE;
      for (Plain region : nested) {
        expected = region.shields ? Cause.NONE : expected.max(region.given);
        assertThat(region.cause()).isEqualTo(region.hasForks ? expected : region.given);
      }
      assertThat(regions.cause()).isEqualTo(expected);
    }
  }

  @Example
  void aFailureThatLeavesNestedScopesTakesStepsInLineWithTheirDepth() {
    Regions regions = newRegions();
    List<Plain> nested = new ArrayList<>();
    while (nested.size() < 1_000) {
      nested.add(new Plain(regions, false, true));
      assertThat(regions.cause()).isEqualTo(Cause.NONE);
    }
    for (Plain scope : nested.reversed()) {
      scope.cancel(Cause.CANCEL);
      scope.leave();
    }
    assertThat(visits).isLessThan(10 * nested.size());
  }
}
