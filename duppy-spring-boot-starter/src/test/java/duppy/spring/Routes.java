package duppy.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Each answers with its tier. It is final, so a proxy of it would fail the start. */
@RestController
record Routes(Probe probe, Latch latch) {
  @RequestMapping({"/plain", "/export/{name}", "/export/live/{name}"})
  String plain(@RequestParam(defaultValue = "false") boolean hold) {
    if (hold) {
      latch.pass();
    }
    return probe.tier();
  }

  @GetMapping("/thread")
  String thread() {
    return probe.thread();
  }

  @Tier("critical")
  @GetMapping("/export/marked")
  String marked() {
    return probe.tier();
  }

  @Tier("bulk")
  @CrossOrigin("https://shop.example")
  @GetMapping("/report")
  String report(@RequestParam(defaultValue = "false") boolean hold) {
    return plain(hold);
  }

  @Tier(" BULK ")
  @PostMapping("/import")
  String upload(@RequestBody String body) {
    return probe.tier() + " " + body;
  }

  @Tier("bulk")
  @PostMapping("/json")
  int json(@RequestBody int[] numbers) {
    return numbers.length;
  }

  @Tier("bulk")
  @PostMapping("/file")
  String file(@RequestParam MultipartFile file) {
    return probe.tier() + " " + file.getSize();
  }

  @Tier("bulk")
  @GetMapping("/callable")
  Callable<String> callable(@RequestParam(defaultValue = "false") boolean hold) {
    return () -> plain(hold) + " " + probe.thread();
  }

  @Tier("bulk")
  @GetMapping("/stream")
  StreamingResponseBody stream() {
    return out -> out.write((probe.tier() + " " + probe.thread()).getBytes(UTF_8));
  }

  @Tier("bulk")
  @GetMapping("/fail")
  String fail(HttpServletResponse response) throws IOException {
    response.sendError(418);
    return null;
  }

  @GetMapping("/forward")
  ModelAndView forward(@RequestParam String to) {
    return new ModelAndView("forward:" + to);
  }

  @GetMapping("/include")
  void include(HttpServletRequest request, HttpServletResponse response) throws Exception {
    request.getRequestDispatcher("/report").include(request, response);
    response.getOutputStream().print(" " + probe.tier());
  }
}
