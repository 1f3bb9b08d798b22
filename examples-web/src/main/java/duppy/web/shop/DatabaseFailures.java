package duppy.web.shop;

import java.sql.SQLException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Tells a client to come back when the database has not answered. The pool logs why. */
@RestControllerAdvice
class DatabaseFailures {
  @ExceptionHandler(SQLException.class)
  ResponseEntity<ProblemDetail> unavailable() {
    return ResponseEntity.of(
            ProblemDetail.forStatusAndDetail(
                HttpStatus.SERVICE_UNAVAILABLE, "The database did not answer."))
        .header(HttpHeaders.RETRY_AFTER, "1")
        .build();
  }
}
