package duppy.jdbc;

import static duppy.jdbc.Rig.BULK;
import static duppy.jdbc.Rig.SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NESTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring's JDBC and Hibernate have the same outcomes on the bare pool and on the ranked one. */
@ParameterizedClass
@EnumSource(Setup.class)
record FrameworksTest(Setup setup) {
  private static final String IDS = "SELECT id FROM note ORDER BY id";

  @Entity(name = "Book")
  static class Book {
    @Id int id;

    Book() {}

    Book(int id) {
      this.id = id;
    }
  }

  private static JdbcTemplate withEmptyTable(Rig rig) {
    JdbcTemplate jdbc = new JdbcTemplate(rig.source);
    jdbc.execute("DROP TABLE IF EXISTS note");
    jdbc.execute("CREATE TABLE note (id INT PRIMARY KEY)");
    return jdbc;
  }

  private static TransactionTemplate transaction(Rig rig, int propagation) {
    var template = new TransactionTemplate(new JdbcTransactionManager(rig.source));
    template.setPropagationBehavior(propagation);
    return template;
  }

  private static List<Integer> streamIds(JdbcTemplate jdbc) {
    try (Stream<Integer> ids = jdbc.queryForStream(IDS, (row, _) -> row.getInt(1))) {
      return ids.toList();
    }
  }

  @Test
  void streamsGiveTheirConnectionsBack() throws Exception {
    List<Integer> ids =
        setup.outcomeOnBoth(rig -> {
          JdbcTemplate jdbc = withEmptyTable(rig);
          jdbc.update("INSERT INTO note VALUES (7)");
          List<Integer> seen = new ArrayList<>();
          for (int i = 0; i < 4 * SIZE; i++) {
            seen.addAll(rig.start(BULK, () -> streamIds(jdbc)).join());
          }
          return seen;
        });

    assertThat(ids).hasSize(4 * SIZE).containsOnly(7);
  }

  @Test
  void aTransactionRollsBackAfterAStream() throws Exception {
    List<List<Integer>> insideAndAfter =
        setup.outcomeOnBoth(rig -> {
          JdbcTemplate jdbc = withEmptyTable(rig);
          List<Integer> inside =
              transaction(rig, PROPAGATION_REQUIRED)
                  .execute(status -> {
                    jdbc.update("INSERT INTO note VALUES (7)");
                    status.setRollbackOnly();
                    return streamIds(jdbc);
                  });
          return List.of(inside, streamIds(jdbc));
        });

    assertThat(insideAndAfter).containsExactly(List.of(7), List.of());
  }

  @Test
  void aBulkCallerNestsTransactionsOnEveryConnection() throws Exception {
    List<Integer> committed =
        setup.outcomeOnBoth(rig -> {
          JdbcTemplate jdbc = withEmptyTable(rig);
          return rig.start(
                  BULK,
                  () -> {
                    nest(rig, jdbc, 1);
                    return streamIds(jdbc);
                  })
              .join();
        });

    assertThat(committed).containsExactly(1, 3);
  }

  /** Each level has a connection of its own. The even ones and all savepoints roll back. */
  private static void nest(Rig rig, JdbcTemplate jdbc, int depth) {
    transaction(rig, PROPAGATION_REQUIRES_NEW)
        .executeWithoutResult(status -> {
          jdbc.update("INSERT INTO note VALUES (?)", depth);
          transaction(rig, PROPAGATION_NESTED)
              .executeWithoutResult(savepoint -> {
                jdbc.update("INSERT INTO note VALUES (?)", -depth);
                savepoint.setRollbackOnly();
              });
          if (depth < SIZE) {
            nest(rig, jdbc, depth + 1);
          }
          if (depth % 2 == 0) {
            status.setRollbackOnly();
          }
        });
  }

  @Test
  void hibernateCommitsFailsAndStreams() throws Exception {
    List<String> outcomes =
        setup.outcomeOnBoth(rig -> {
          Configuration configuration = new Configuration().addAnnotatedClass(Book.class);
          configuration.setProperty(AvailableSettings.HBM2DDL_AUTO, "create");
          configuration
              .getProperties()
              .put(AvailableSettings.JAKARTA_NON_JTA_DATASOURCE, rig.source);
          try (SessionFactory books = configuration.buildSessionFactory()) {
            List<String> seen = new ArrayList<>();
            for (int i = 0; i < 4 * SIZE; i++) {
              Book book = new Book(i / 2);
              seen.add(rig.start(BULK, () -> Outcome.of(() -> addAndCount(books, book))).join());
            }
            return seen;
          }
        });

    assertThat(outcomes)
        .contains("1", "6")
        .anyMatch(each -> each.startsWith("ConstraintViolation"));
  }

  private static long addAndCount(SessionFactory books, Book book) {
    books.inTransaction(session -> session.persist(book));
    return books.fromTransaction(session -> {
      try (Stream<Book> all = session.createQuery("from Book", Book.class).getResultStream()) {
        return all.count();
      }
    });
  }
}
