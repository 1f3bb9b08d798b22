package store;

import duppy.spring.TenantResolver;
import duppy.spring.TierResolver;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** An application with logins, JPA and a job. */
@SpringBootApplication
@EnableAsync
public class Store {
  public static void main(String[] arguments) {
    SpringApplication.run(Store.class, arguments);
  }

  @Bean
  TierResolver trialsAreBulk() {
    return request -> request.isUserInRole("TRIAL") ? "bulk" : null;
  }

  @Bean
  TenantResolver users() {
    return HttpServletRequest::getRemoteUser;
  }

  @Bean
  @ConditionalOnWebApplication
  SecurityFilterChain security(HttpSecurity http) {
    return http.authorizeHttpRequests(
            requests -> requests.requestMatchers("/me").authenticated().anyRequest().permitAll())
        .httpBasic(Customizer.withDefaults())
        .build();
  }

  @Bean
  UserDetailsService accounts() {
    return new InMemoryUserDetailsManager(
        User.withUsername("trial").password("{noop}test").roles("TRIAL").build(),
        User.withUsername("member").password("{noop}test").roles("MEMBER").build());
  }
}
