package store;

import duppy.spring.Tier;
import jakarta.persistence.EntityManager;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Stock {
  private final Items items;
  private final EntityManager entities;

  Stock(Items items, EntityManager entities) {
    this.items = items;
    this.entities = entities;
  }

  long count() {
    return items.count();
  }

  /** Holds a connection until nobody else has PostgreSQL's advisory lock 1. */
  @Transactional
  long countBehindLock() {
    entities.createNativeQuery("select 1 from pg_advisory_xact_lock_shared(1)").getSingleResult();
    return items.count();
  }

  @Tier("bulk")
  @Async
  @Transactional
  CompletableFuture<Long> restock() {
    return CompletableFuture.completedFuture(items.save(new Item()).id);
  }
}
