package duppy.pool.domains.internal;

import duppy.api.Pool;
import duppy.api.spi.PoolProvider;
import duppy.pool.domains.SelectiveDomains;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code selective-domains:0-7,8-63}: a rank, or a range of ranks, for each worker. */
public final class SelectiveDomainsProvider implements PoolProvider {
  private static final int LAST_RANK = 63;
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9}))?");

  @Override
  public String name() {
    return "selective-domains";
  }

  @Override
  public <P> Pool<P> create(String arguments, ToIntFunction<? super P> rank) {
    List<Predicate<P>> workers = new ArrayList<>();
    for (String range : arguments.split(",", -1)) {
      workers.add(accepting(range.strip(), rank));
    }
    return SelectiveDomains.of(workers);
  }

  private static <P> Predicate<P> accepting(String range, ToIntFunction<? super P> rankOf) {
    Matcher ends = RANGE.matcher(range);
    if (!ends.matches()) {
      throw refuse(range);
    }
    int first = Integer.parseInt(ends.group(1));
    int last = ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
    if (first > last || last > LAST_RANK) {
      throw refuse(range);
    }
    if (first == 0 && last == LAST_RANK) {
      return Pool.acceptAll();
    }
    return priority -> {
      int rank = rankOf.applyAsInt(priority);
      return first <= rank && rank <= last;
    };
  }

  private static IllegalArgumentException refuse(String range) {
    String cause =
        range.isEmpty()
            ? "A worker's range of ranks is missing."
            : "\"" + range + "\" is not a rising range of ranks within 0-63.";
    return new IllegalArgumentException(
        cause + " Write one for each worker, as in selective-domains:0-7,8-63.");
  }
}
