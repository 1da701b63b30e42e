! A Fortran simulator that keeps its main loop, and asks a calibration what to run next.
! It drains a strip aquifer into a river, and infers the conductivity and the specific yield.
!
!   fortran_host [DIRECTORY [CHECKPOINT_OPTIONS]]
!
! DIRECTORY gets the checkpoint, the draws and the report.
program fortran_host
  use, intrinsic :: iso_c_binding, only: c_null_char
  use, intrinsic :: iso_fortran_env, only: error_unit, dp => real64
  use artesian
  implicit none

  integer, parameter :: day_count = 60, fitted_day_count = 45
  real(dp), parameter :: truth(2) = [12.0_dp, 0.15_dp], sd = 0.02_dp
  type(artesian_study) :: study
  type(artesian_calibration) :: calibration
  type(artesian_posterior) :: posterior
  type(artesian_progress) :: progress
  type(artesian_run) :: run
  character(4096) :: directory, options
  real(dp) :: theta(2), heads(day_count)
  integer :: status

  call get_command_argument(1, directory)
  call get_command_argument(2, options)
  call describe_study()
  if (directory /= "") call artesian_check(study%set_checkpoint(directory, options))

  call artesian_check(study%start(calibration))
  progress%phase = c_null_char
  do
    status = calibration%ask(run, theta)
    call artesian_check(status)
    if (status == ARTESIAN_FINISHED) exit
    if (simulate(theta, heads)) then
      call artesian_check(calibration%tell(run, heads))
    else
      call artesian_check(calibration%tell_failure(run, "the time step is unstable"))
    end if
    call print_new_phase()
  end do

  call artesian_check(calibration%get_posterior(posterior))
  call print_results()
  if (directory /= "") then
    call artesian_check(posterior%write_draws(trim(directory) // "/draws.csv"))
    call artesian_check(posterior%write_report(trim(directory) // "/report.html"))
  end if
  call posterior%destroy()
  call calibration%destroy()
  call study%destroy()

contains

  subroutine describe_study()
    integer :: day
    ! Synthetic measurements: the true heads, with a ripple for noise.
    if (.not. simulate(truth, heads)) error stop 1
    do day = 1, day_count
      heads(day) = heads(day) + 1.4_dp * sd * sin(2.4_dp * day)
    end do
    call artesian_check(study%create())
    call artesian_check(study%add_parameter("conductivity", "LogUniform", [0.1_dp, 1e3_dp]))
    call artesian_check(study%add_parameter("yield", "Uniform", [0.01_dp, 0.4_dp]))
    call artesian_check(study%set_observations(heads))
    call artesian_check(study%set_column("sd", spread(sd, 1, day_count)))
    call artesian_check(study%set_column("held_out", &
                        [(merge(1.0_dp, 0.0_dp, day > fitted_day_count), day = 1, day_count)]))
    call artesian_check(study%set_sampler("DreamZs(stop.ess=1000)"))
  end subroutine

  subroutine print_new_phase()
    type(artesian_progress) :: last
    last = progress
    call artesian_check(calibration%get_progress(progress))
    if (all(progress%phase == last%phase)) return
    write (error_unit, '(*(a))') pack(progress%phase, progress%phase /= c_null_char)
    flush (error_unit)
  end subroutine

  subroutine print_results()
    type(artesian_forecast) :: forecast
    type(artesian_scores) :: scores
    type(artesian_estimate) :: estimates(2)
    character(:), allocatable :: summary
    integer :: i
    call artesian_check(posterior%get_summary_text(summary))
    call artesian_check(posterior%predict(forecast))
    call artesian_check(forecast%get_scores(scores))
    call forecast%destroy()
    do i = 1, 2
      call artesian_check(posterior%get_estimate(i, estimates(i)))
    end do
    print '(a)', summary
    print '(a, i0)', 'new_runs: ', progress%evaluation_count
    print '(a, f4.2)', 'coverage: ', scores%coverage
    print '(a, f4.2)', 'largest_error_in_sds: ', maxval(abs(estimates%mean - truth) / estimates%sd)
  end subroutine

  ! The daily head at the far end of the strip, by explicit time steps. It rains for ten days.
  logical function simulate(values, far_heads)
    real(dp), intent(in) :: values(2)
    real(dp), intent(out) :: far_heads(day_count)
    integer, parameter :: n = 8, steps_per_day = 10
    real(dp), parameter :: width = 25, thickness = 10, rain = 0.02_dp
    real(dp) :: h(0:n + 1), exchange, recharge
    integer :: day, step

    exchange = values(1) * thickness / (values(2) * (width**2 * steps_per_day))
    simulate = exchange <= 0.5
    if (.not. simulate) return
    h = 0
    do day = 1, day_count
      recharge = merge(rain / (values(2) * steps_per_day), 0.0_dp, day <= 10)
      do step = 1, steps_per_day
        h(n + 1) = h(n)
        h(1:n) = h(1:n) + exchange * (h(0:n - 1) - 2 * h(1:n) + h(2:n + 1)) + recharge
      end do
      far_heads(day) = h(n)
    end do
  end function

end program
