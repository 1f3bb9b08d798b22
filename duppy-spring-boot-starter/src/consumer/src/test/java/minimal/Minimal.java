package minimal;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.spring.Tier;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Runs one job, and one request if it has a server. */
@SpringBootApplication(proxyBeanMethods = false)
public class Minimal {
  public static void main(String[] arguments) throws IOException {
    var context = SpringApplication.run(Minimal.class, arguments);
    System.out.println("The job ran at rank " + context.getBean(Job.class).run());
    String port = context.getEnvironment().getProperty("local.server.port");
    if (port != null) {
      try (context;
          InputStream answer = URI.create("http://127.0.0.1:" + port).toURL().openStream()) {
        System.out.println("The request ran at rank " + new String(answer.readAllBytes(), UTF_8));
      }
    }
  }

  static String rank(Scheduler<Priority> scheduler) {
    return scheduler.currentPriority().map(now -> "" + now.rank()).orElse("none");
  }

  @Component
  static class Job {
    @Autowired Scheduler<Priority> scheduler;

    @Tier("bulk")
    String run() {
      return rank(scheduler);
    }
  }

  @RestController
  @ConditionalOnWebApplication
  record Handler(Scheduler<Priority> scheduler) {
    @Tier("bulk")
    @GetMapping("/")
    String handle() {
      return rank(scheduler);
    }
  }
}
