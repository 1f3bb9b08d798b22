package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static duppy.jdbc.Rig.URGENT;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** After any use, every connection can be borrowed again, and no more than that. */
@ParameterizedClass
@EnumSource(Setup.class)
record RandomUseTest(Setup setup) {
  private static final int LARGEST = 5;
  private static final int STEPS = 40;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aSequenceHasTheOutcomesOfTheBarePool(long seed) throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(rig -> {
          Random random = new Random(seed);
          List<Connection> held = new ArrayList<>();
          List<String> seen = new ArrayList<>();
          for (int i = 0; i < STEPS; i++) {
            seen.add(step(rig, random, held));
          }
          Rig.closeAll(held);
          rig.resize(LARGEST);
          return seen;
        });

    assertThat(outcomes).contains("borrowed", "1");
  }

  private static String step(Rig rig, Random random, List<Connection> held) throws Exception {
    int choice = random.nextInt(12);
    if (choice == 0) {
      rig.resize(1 + random.nextInt(LARGEST));
      return "resized";
    }
    if (choice <= 2) {
      rig.resize(LARGEST);
      held.addAll(rig.borrow(LARGEST - held.size()));
      Caller<String> waiter = rig.waiting(rig.start(URGENT, () -> Outcome.of(rig::query)));
      if (choice == 1) {
        return waiter.interruptAndJoin();
      }
      giveOneBack(rig, random, held);
      return waiter.join();
    }
    if (!held.isEmpty() && (choice <= 6 || held.size() >= rig.size())) {
      return giveOneBack(rig, random, held);
    }
    if (choice <= 8) {
      return stream(rig);
    }
    held.add(rig.source.getConnection());
    return "borrowed";
  }

  private static String giveOneBack(Rig rig, Random random, List<Connection> held) {
    return anyWay(random).take(rig, held.remove(random.nextInt(held.size())));
  }

  private static WayBack anyWay(Random random) {
    List<WayBack> ways = List.of(WayBack.values());
    return ways.get(random.nextInt(ways.size()));
  }

  private static String stream(Rig rig) {
    try (Stream<String> rows =
        new JdbcTemplate(rig.source).queryForStream("SELECT 1", (row, _) -> row.getString(1))) {
      return rows.findFirst().orElseThrow();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void threadsAtOnceLoseNoConnectionAndGainNone(long seed) throws Exception {
    try (Rig rig = new Rig(setup, Rig.USUAL_TIMEOUT, true)) {
      List<Caller<Integer>> callers =
          IntStream.range(0, 8)
              .mapToObj(i -> {
                Random random = new Random(100 * seed + i);
                return i < 6
                    ? rig.start(i < 2 ? URGENT : BULK, () -> use(rig, random))
                    : Caller.platform(() -> use(rig, random));
              })
              .toList();

      for (Caller<Integer> caller : callers) {
        assertThat(caller.join()).isEqualTo(STEPS);
      }
      rig.assertEveryConnectionCanBeBorrowed();
    }
  }

  private static int use(Rig rig, Random random) throws Exception {
    int answers = 0;
    for (int i = 0; i < STEPS; i++) {
      Connection connection = rig.source.getConnection();
      answers += Rig.query(connection);
      WayBack way = random.nextInt(4) == 0 ? anyWay(random) : WayBack.CLOSE;
      way.take(rig, connection);
    }
    return answers;
  }
}
