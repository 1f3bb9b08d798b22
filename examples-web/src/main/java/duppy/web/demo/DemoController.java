package duppy.web.demo;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The page, and the route that its script calls. */
@RestController
class DemoController {
  private static final String FLOOD = "/demo/flood";

  /** Nothing is loaded from elsewhere, and no site can frame the page to borrow a click. */
  private static final String CONTENT_POLICY =
      "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private final Demo demo;

  DemoController(Demo demo) {
    this.demo = demo;
  }

  /** Spring calls this before each handler below. A filter would cost every route something. */
  @ModelAttribute
  void guard(HttpServletRequest request, HttpServletResponse response) {
    SameOrigin.check(request);
    response.setHeader("Content-Security-Policy", CONTENT_POLICY);
    response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
  }

  // The file is outside static/, where it would be served without the guard.
  @GetMapping(path = "/", produces = MediaType.TEXT_HTML_VALUE)
  Resource page() {
    return new ClassPathResource("page.html", DemoController.class);
  }

  @GetMapping(FLOOD)
  Demo.State state() {
    return demo.state();
  }

  @PostMapping(FLOOD)
  Demo.State start(@RequestParam String kind, @RequestParam String size) {
    try {
      demo.start(Flood.parse(kind, size));
    } catch (IllegalArgumentException bad) {
      throw new ResponseStatusException(HttpStatus.BAD_REQUEST, bad.getMessage());
    } catch (IllegalStateException busy) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, busy.getMessage());
    }
    return demo.state();
  }

  @DeleteMapping(FLOOD)
  Demo.State stop() {
    demo.stop();
    return demo.state();
  }
}
