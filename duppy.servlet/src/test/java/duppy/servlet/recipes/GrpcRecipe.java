package duppy.servlet.recipes;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Gate;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCall.Listener;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;

/** The manual's recipe for gRPC. */
record GrpcRecipe(Scheduler<Priority> s, Priority priority) implements ServerInterceptor {
  static void serve(Scheduler<Priority> s, ServerBuilder<?> server, ServerServiceDefinition bulk) {
    server.executor(Executors.newThreadPerTaskExecutor(s.threadFactory(Priority.direct(10))));
    server.addService(ServerInterceptors.intercept(bulk, new GrpcRecipe(s, Priority.direct(40))));
  }

  @Override
  public <Q, A> Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    Context context = Context.current();
    Deadline deadline = context.getDeadline();
    long patience = deadline == null ? Long.MAX_VALUE : deadline.timeRemaining(NANOSECONDS);
    try {
      Gate.Ticket ticket = Gate.of(s, priority).enter(null, Duration.ofNanos(patience));
      context.addListener(_ -> ticket.close(), Runnable::run);
      Listener<Q> app = context.isCancelled() ? new Listener<>() {} : next.startCall(call, headers);
      ticket.detach();
      return new ForwardingServerCallListener<>() {
        @Override
        protected Listener<Q> delegate() { // Each callback may come on a new thread.
          if (!s.currentPriority().equals(Optional.of(priority))) {
            s.reschedule(priority); // This outlasts a cancel, which closes the ticket.
            ticket.attach();
          }
          return app;
        }
      };
    } catch (Gate.Refused refused) {
      call.close(Status.UNAVAILABLE.withDescription(refused.reason().name()), new Metadata());
      return new Listener<>() {};
    }
  }
}
