package duppy.testkit.internal.contract;

import org.junit.jupiter.api.function.ThrowingConsumer;

/** One promise of the contract. It may wait without a limit, since the suite sets one. */
record Check(String name, ThrowingConsumer<Trial> body) {}
