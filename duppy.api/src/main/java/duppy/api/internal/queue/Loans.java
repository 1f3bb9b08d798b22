package duppy.api.internal.queue;

import duppy.api.Execution;
import org.jspecify.annotations.Nullable;

/** The loans that the next take from the ready queue honours. A race may lose or repeat one. */
public final class Loans {
  private volatile @Nullable Loan single;
  private volatile @Nullable Loan standing;

  /** Written under the queue's lock. */
  private boolean lastTakeBorrowed;

  /** The {@code order} of the last job that used a single loan. The job itself is not kept. */
  private volatile long singleBorrower = -1;

  Loans() {}

  /** Lets one job borrow, in place of any earlier single loan. */
  public void lendOnce(Loan loan) {
    single = loan;
  }

  /** Lets every second job borrow, so that the ranks in between go on too. Null ends that. */
  public void keepLending(@Nullable Loan loan) {
    standing = loan;
  }

  /** A hint of whether a running job is the last that used a single loan. */
  public boolean isSingleBorrower(Job job) {
    return job.order == singleBorrower && job.level.execution != Execution.IMMEDIATE;
  }

  /** Called outside the queue's lock. */
  @Nullable Loan due() {
    Loan loan = single;
    if (loan != null) {
      if (loan.isWanted().getAsBoolean()) {
        return loan;
      }
      single = null;
    }
    loan = standing;
    return loan != null && !lastTakeBorrowed && loan.isWanted().getAsBoolean() ? loan : null;
  }

  /** Notes a take, with the loan that chose its job. */
  @SuppressWarnings("ReferenceEquality")
  void noteTake(Job job, @Nullable Loan used) {
    if (lastTakeBorrowed || used != null) {
      lastTakeBorrowed = used != null;
      if (used != null && used == single) {
        singleBorrower = job.order;
        single = null;
      }
    }
  }
}
