package store;

import duppy.spring.Tier;
import org.springframework.data.jpa.repository.JpaRepository;

interface Items extends JpaRepository<Item, Long> {
  @Tier("bulk")
  long countByIdGreaterThan(long id);
}
