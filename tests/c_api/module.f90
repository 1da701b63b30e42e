! The parts of the Fortran module that the example does not use, against a closed form: the mean of
! a field's two cells, with independent N(0, 1) priors, is measured as 1 by two rows with sd 1.
module averaging_model
  use, intrinsic :: iso_fortran_env, only: dp => real64
  use artesian
  implicit none
  type(artesian_study) :: study
  integer :: observer_call_count = 0

contains

  recursive integer function run_model(theta, outputs, level, worker) result(status)
    real(dp), intent(in) :: theta(:)
    real(dp), intent(out) :: outputs(:)
    integer, intent(in) :: level, worker
    real(dp) :: cells(2)
    status = study%get_field_values("k", theta, cells)
    outputs = sum(cells) / 2
    if (level /= 1 .or. worker < 1 .or. worker > 2) status = 1
  end function

  integer function count_calls(progress)
    type(artesian_progress), intent(in) :: progress
    if (progress%evaluation_count > 0) observer_call_count = observer_call_count + 1
    count_calls = 0
  end function

  subroutine require(condition, subject)
    logical, intent(in) :: condition
    character(*), intent(in) :: subject
    if (condition) return
    print '(a)', "failed: " // subject
    stop 1
  end subroutine

end module

program module_test
  use averaging_model
  implicit none
  type(artesian_posterior) :: posterior, loaded
  type(artesian_forecast) :: forecast
  type(artesian_summary) :: summary

  call require(study%set_seed(1) == ARTESIAN_INVALID_ARGUMENT, "a study that was not created")
  call require(index(artesian_get_error_message(), "study is null") > 0, "the error message")
  call describe_study()
  call artesian_check(study%calibrate(run_model, posterior))
  call artesian_check(posterior%get_summary(summary))
  call require(summary%is_trustworthy == 1 .and. summary%ending == ARTESIAN_CONVERGED, "the verdict")
  call require(summary%failure_count == 0 .and. observer_call_count > 0, "the callbacks")
  call artesian_check(posterior%save("fortran_posterior.bin"))
  call artesian_check(study%load_posterior("fortran_posterior.bin", loaded))
  call check_draws()
  call check_forecasts()
  call forecast%destroy()
  call loaded%destroy()
  call posterior%destroy()
  call study%destroy()

contains

  subroutine describe_study()
    real(dp), allocatable :: column(:)
    integer :: count, unit
    open (newunit=unit, file="fortran_rows.csv")
    write (unit, '(a)') "value,sd", "1,1", "1,1", "NA,1"
    close (unit)
    call artesian_check(study%create())
    call artesian_check(study%add_field("k", "Matern12(sd=1, length=1)", &
                                        reshape([0.0_dp, 0.0_dp, 100.0_dp, 0.0_dp], [2, 2])))
    call artesian_check(study%get_parameter_count(count))
    call require(count == 2, "the parameter count")
    call artesian_check(study%read_observations("fortran_rows.csv"))
    call artesian_check(study%set_column("group", [character(8) :: "head", "head", "head"]))
    call artesian_check(study%get_column("sd", column))
    call require(size(column) == 3, "the row count")
    call require(study%set_column("sd", [1.0_dp]) == ARTESIAN_INVALID_ARGUMENT, "a wrong size")
    call artesian_check(study%set_likelihood("GroupLikelihoods(head=GaussianLikelihood)"))
    call artesian_check(study%set_sampler("DreamZs(stop.ess=2000)"))
    call artesian_check(study%set_executor("Threads(2)"))
    call artesian_check(study%set_observer(count_calls))
  end subroutine

  ! The mean of the cells has the posterior N(1/2, 1/4).
  subroutine check_draws()
    real(dp), allocatable :: draws(:, :, :), weights(:, :), means(:, :)
    character(:), allocatable :: name
    call artesian_check(loaded%get_parameter_name(2, name))
    call require(name == "k_2" .and. len(name) == 3, "the parameter's name")
    call artesian_check(loaded%get_draws(draws))
    call artesian_check(loaded%get_weights(weights))
    means = sum(draws, 1) / 2
    call require(abs(sum(weights * means) - 0.5_dp) < 0.04_dp, "the posterior mean")
    call require(abs(sum(weights * (means - 0.5_dp)**2) - 0.25_dp) < 0.03_dp, "the variance")
  end subroutine

  subroutine check_forecasts()
    real(dp), allocatable :: values(:)
    integer, allocatable :: rows(:)
    call artesian_check(loaded%predict(forecast))
    call artesian_check(forecast%get_rows(rows))
    call require(size(rows) == 1 .and. rows(1) == 3, "the forecast's rows")
    call artesian_check(forecast%get_quantile(0.8413_dp, values))
    call require(abs(values(1) - (0.5_dp + sqrt(1.25_dp))) < 0.1_dp, "the quantile")
    call artesian_check(loaded%predict_scenario(study, run_model, forecast, "draws=500"))
    call artesian_check(forecast%get_mean(values))
    call require(size(values) == 3 .and. abs(values(3) - 0.5_dp) < 0.1_dp, "the scenario")
    call artesian_check(forecast%write("fortran_forecast.csv"))
  end subroutine

end program
