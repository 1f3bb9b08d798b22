package duppy.spring;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import duppy.spring.PoolPostProcessor.PoolProxy;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.HikariDataSourcePoolMetadata;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Keeps the meters {@code jdbc.connections.active} and {@code idle}. Spring Boot reads them from a
 * field of HikariCP, which is empty in a proxy.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({HikariDataSource.class, DataSourcePoolMetadataProvider.class})
class HikariMetadataConfiguration {
  @Bean
  DataSourcePoolMetadataProvider duppyHikariMetadataProvider() {
    return source ->
        DataSourceUnwrapper.unwrap(source, HikariConfigMXBean.class, HikariDataSource.class)
                    instanceof PoolProxy proxy
                && proxy.getWrappedObject() instanceof HikariDataSource pool
            ? new HikariDataSourcePoolMetadata(pool)
            : null;
  }
}
