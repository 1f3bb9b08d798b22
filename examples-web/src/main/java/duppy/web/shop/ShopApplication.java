package duppy.web.shop;

import com.zaxxer.hikari.HikariDataSource;
import duppy.web.demo.DemoConfiguration;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.hibernate.cfg.JdbcSettings;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Puts the shop together. */
@SpringBootApplication(proxyBeanMethods = false)
@Import(DemoConfiguration.class)
class ShopApplication {
  static final String HOST = "127.0.0.1";

  static final int CONNECTIONS = 10;

  /** Returns once the shop is serving. A bad database fails here, before Spring starts. */
  static ConfigurableApplicationContext start(Options options) throws SQLException {
    // A database in memory lasts while it has a connection, so this stays until the pool has one.
    try (Connection first = options.database().connect()) {
      Seed.plant(first);
      SpringApplication application = new SpringApplication(ShopApplication.class);
      application.addInitializers(
          context -> context.getBeanFactory().registerSingleton("options", options));
      // As arguments, these outrank the environment, which could otherwise move it off loopback.
      return application.run(
          "--spring.config.location=classpath:shop.properties",
          "--server.address=" + HOST,
          "--" + DemoConfiguration.HAS_DEFAULTS + "=" + options.areDefaults(),
          "--server.port=" + options.port(),
          "--spring.profiles.active=" + options.threads());
    }
  }

  static int portOf(ConfigurableApplicationContext shop) {
    return shop.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  @Bean(destroyMethod = "close")
  DataSource dataSource(Options options) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(options.database().text());
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.setConnectionTimeout(10_000);
    return pool;
  }

  @Bean
  HibernatePropertiesCustomizer slowQueries(Options options) {
    return settings ->
        settings.put(JdbcSettings.STATEMENT_INSPECTOR, new QueryDelay(options.queryTime()));
  }

  @Bean
  FilterRegistrationBean<SemaphoreFilter> reportSemaphore(Options options) {
    var registration =
        new FilterRegistrationBean<>(new SemaphoreFilter(new Semaphore(options.semaphore(), true)));
    registration.addUrlPatterns("/report/*");
    registration.setEnabled(options.semaphore() > 0);
    return registration;
  }
}
