package duppy.api.internal.band;

import duppy.api.Band;
import duppy.api.internal.support.Nanos;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** The settings of a band. A limit that is not set has its largest value, and no share is 0. */
public record BandLimits(int from, int to, int slots, int pending, long waitNanos, double share)
    implements Band {
  public static BandLimits none(int from, int to) {
    BandLimits band =
        new BandLimits(from, to, Integer.MAX_VALUE, Integer.MAX_VALUE, Nanos.NEVER, 0);
    band.require(from >= 0 && to < Long.SIZE, "lies outside the ranks 0 to 63");
    band.require(from <= to, "is empty: give its lower number first");
    return band;
  }

  @Override
  public Band maxBlocking(int most) {
    require(most > 0, "needs a maxBlocking of 1 or more, but has " + most);
    return new BandLimits(from, to, most, pending, waitNanos, share);
  }

  @Override
  public Band maxPending(int most) {
    require(most > 0, "needs a maxPending of 1 or more, but has " + most);
    return new BandLimits(from, to, slots, most, waitNanos, share);
  }

  @Override
  public Band maxWait(Duration most) {
    require(most.isPositive(), "needs a positive maxWait, but has " + most);
    return new BandLimits(from, to, slots, pending, Nanos.of(most), share);
  }

  @Override
  public Band minShare(double least) {
    require(least > 0 && least < 1, "needs a minShare above 0 and below 1, but has " + least);
    return new BandLimits(from, to, slots, pending, waitNanos, least);
  }

  /** Throws unless this band can be added to the others. */
  public void requireRoomBeside(List<BandLimits> others) {
    // As the user wrote them, so that 0.1, 0.2 and 0.7 add up to 1.
    BigDecimal shares = BigDecimal.valueOf(share);
    for (BandLimits other : others) {
      require((ranks() & other.ranks()) == 0, "overlaps the " + other);
      shares = shares.add(BigDecimal.valueOf(other.share));
    }
    require(
        shares.compareTo(BigDecimal.ONE) < 0,
        "brings the sum of minShare to " + shares + ", which must stay below 1");
  }

  /** Returns the bitmap of its ranks. */
  public long ranks() {
    return (-1L << from) & (-1L >>> (Long.SIZE - 1 - to));
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException("The " + this + " " + otherwise + ".");
    }
  }

  @Override
  public String toString() {
    return "band of ranks " + from + " to " + to;
  }
}
