! The declarations of c_api.h, which documents them. Programs use the module `artesian`.
module artesian_bindings
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: ARTESIAN_OK = 0, ARTESIAN_FINISHED = 1, ARTESIAN_WAITING = 2
    enumerator :: ARTESIAN_ERROR = -1, ARTESIAN_INVALID_ARGUMENT = -2, ARTESIAN_OUT_OF_MEMORY = -3
  end enum

  enum, bind(c)
    enumerator :: ARTESIAN_CONVERGED = 0, ARTESIAN_COMPLETE, ARTESIAN_BUDGET, ARTESIAN_STOPPED
  end enum

  type, bind(c) :: artesian_progress
    real(c_double) :: fraction_done, max_rhat, min_ess, seconds
    integer(c_int64_t) :: evaluation_count, failure_count
    character(kind=c_char) :: phase(64)
  end type

  type, bind(c) :: artesian_summary
    integer(c_int64_t) :: chain_count, draw_count, parameter_count, run_count, failure_count
    real(c_double) :: max_rhat, min_ess
    integer(c_int) :: ending, is_trustworthy
  end type

  type, bind(c) :: artesian_estimate
    real(c_double) :: mean, sd, lower, median, upper, mcse, ess, rhat
  end type

  type, bind(c) :: artesian_scores
    integer(c_int64_t) :: count
    real(c_double) :: mean_error, rmse, nse, coverage, width, crps
  end type

  interface
    type(c_ptr) function artesian_get_last_error() bind(c)
      import
    end function

    integer(c_int) function artesian_create_study(study) bind(c)
      import
      type(c_ptr), intent(inout) :: study
    end function

    subroutine artesian_destroy_study(study) bind(c)
      import
      type(c_ptr), value :: study
    end subroutine

    integer(c_int) function artesian_add_parameter( &
        study, name, distribution, arguments, count) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: name(*), distribution(*)
      real(c_double), intent(in) :: arguments(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_add_field( &
        study, name, kernel, options, points, point_count, dimension) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: name(*), kernel(*), options(*)
      real(c_double), intent(in) :: points(*)
      integer(c_int64_t), value :: point_count, dimension
    end function

    integer(c_int) function artesian_get_field_values( &
        study, name, theta, parameter_count, values, point_count) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: theta(*)
      integer(c_int64_t), value :: parameter_count, point_count
      real(c_double), intent(inout) :: values(*)
    end function

    integer(c_int) function artesian_get_parameter_count(study, count) bind(c)
      import
      type(c_ptr), value :: study
      integer(c_int64_t), intent(inout) :: count
    end function

    integer(c_int) function artesian_set_observations(study, values, count) bind(c)
      import
      type(c_ptr), value :: study
      real(c_double), intent(in) :: values(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_read_observations(study, path, options) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: path(*), options(*)
    end function

    integer(c_int) function artesian_set_column(study, name, numbers, count) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: numbers(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_set_text_column(study, name, texts, count) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(in) :: texts(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_get_row_count(study, count) bind(c)
      import
      type(c_ptr), value :: study
      integer(c_int64_t), intent(inout) :: count
    end function

    integer(c_int) function artesian_get_column(study, name, numbers, count) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: numbers(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_set_sampler(study, sampler) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: sampler(*)
    end function

    integer(c_int) function artesian_set_surrogate(study, surrogate) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: surrogate(*)
    end function

    integer(c_int) function artesian_add_gp_error(study, kernel, options) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: kernel(*), options(*)
    end function

    integer(c_int) function artesian_set_likelihood(study, likelihood) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: likelihood(*)
    end function

    integer(c_int) function artesian_set_model_options(study, options) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: options(*)
    end function

    integer(c_int) function artesian_set_executor(study, executor) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: executor(*)
    end function

    integer(c_int) function artesian_set_seed(study, seed) bind(c)
      import
      type(c_ptr), value :: study
      integer(c_int64_t), value :: seed
    end function

    integer(c_int) function artesian_set_checkpoint(study, directory, options) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: directory(*), options(*)
    end function

    integer(c_int) function artesian_set_observer(study, observer, user_data) bind(c)
      import
      type(c_ptr), value :: study, user_data
      type(c_funptr), value :: observer
    end function

    integer(c_int) function artesian_calibrate(study, model, user_data, posterior) bind(c)
      import
      type(c_ptr), value :: study, user_data
      type(c_funptr), value :: model
      type(c_ptr), intent(inout) :: posterior
    end function

    integer(c_int) function artesian_start(study, calibration) bind(c)
      import
      type(c_ptr), value :: study
      type(c_ptr), intent(inout) :: calibration
    end function

    subroutine artesian_destroy_calibration(calibration) bind(c)
      import
      type(c_ptr), value :: calibration
    end subroutine

    integer(c_int) function artesian_ask(calibration, id, level, theta, parameter_count) bind(c)
      import
      type(c_ptr), value :: calibration
      integer(c_int64_t), intent(inout) :: id
      integer(c_int), intent(inout) :: level
      real(c_double), intent(inout) :: theta(*)
      integer(c_int64_t), value :: parameter_count
    end function

    integer(c_int) function artesian_tell(calibration, id, outputs, output_count) bind(c)
      import
      type(c_ptr), value :: calibration
      integer(c_int64_t), value :: id, output_count
      real(c_double), intent(in) :: outputs(*)
    end function

    integer(c_int) function artesian_tell_failure(calibration, id, reason) bind(c)
      import
      type(c_ptr), value :: calibration
      integer(c_int64_t), value :: id
      character(kind=c_char), intent(in) :: reason(*)
    end function

    integer(c_int) function artesian_get_progress(calibration, progress) bind(c)
      import
      type(c_ptr), value :: calibration
      type(artesian_progress), intent(inout) :: progress
    end function

    integer(c_int) function artesian_get_posterior(calibration, posterior) bind(c)
      import
      type(c_ptr), value :: calibration
      type(c_ptr), intent(inout) :: posterior
    end function

    subroutine artesian_destroy_posterior(posterior) bind(c)
      import
      type(c_ptr), value :: posterior
    end subroutine

    integer(c_int) function artesian_get_summary(posterior, summary) bind(c)
      import
      type(c_ptr), value :: posterior
      type(artesian_summary), intent(inout) :: summary
    end function

    integer(c_int) function artesian_get_summary_text(posterior, text) bind(c)
      import
      type(c_ptr), value :: posterior
      type(c_ptr), intent(inout) :: text
    end function

    integer(c_int) function artesian_get_parameter_name(posterior, index, name) bind(c)
      import
      type(c_ptr), value :: posterior
      integer(c_int64_t), value :: index
      type(c_ptr), intent(inout) :: name
    end function

    integer(c_int) function artesian_get_estimate(posterior, index, estimate) bind(c)
      import
      type(c_ptr), value :: posterior
      integer(c_int64_t), value :: index
      type(artesian_estimate), intent(inout) :: estimate
    end function

    integer(c_int) function artesian_get_draws(posterior, draws, count) bind(c)
      import
      type(c_ptr), value :: posterior
      real(c_double), intent(inout) :: draws(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_get_weights(posterior, weights, count) bind(c)
      import
      type(c_ptr), value :: posterior
      real(c_double), intent(inout) :: weights(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_write_draws(posterior, path) bind(c)
      import
      type(c_ptr), value :: posterior
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function artesian_write_report(posterior, path, options) bind(c)
      import
      type(c_ptr), value :: posterior
      character(kind=c_char), intent(in) :: path(*), options(*)
    end function

    integer(c_int) function artesian_save_posterior(posterior, path) bind(c)
      import
      type(c_ptr), value :: posterior
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function artesian_load_posterior(study, path, posterior) bind(c)
      import
      type(c_ptr), value :: study
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: posterior
    end function

    integer(c_int) function artesian_predict(posterior, options, forecast) bind(c)
      import
      type(c_ptr), value :: posterior
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(inout) :: forecast
    end function

    integer(c_int) function artesian_predict_scenario( &
        posterior, scenario, model, user_data, options, forecast) bind(c)
      import
      type(c_ptr), value :: posterior, scenario, user_data
      type(c_funptr), value :: model
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(inout) :: forecast
    end function

    subroutine artesian_destroy_forecast(forecast) bind(c)
      import
      type(c_ptr), value :: forecast
    end subroutine

    integer(c_int) function artesian_get_forecast_size(forecast, count) bind(c)
      import
      type(c_ptr), value :: forecast
      integer(c_int64_t), intent(inout) :: count
    end function

    integer(c_int) function artesian_get_forecast_rows(forecast, rows, count) bind(c)
      import
      type(c_ptr), value :: forecast
      integer(c_int64_t), intent(inout) :: rows(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_get_forecast_mean(forecast, means, count) bind(c)
      import
      type(c_ptr), value :: forecast
      real(c_double), intent(inout) :: means(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_get_forecast_quantile( &
        forecast, probability, quantiles, count) bind(c)
      import
      type(c_ptr), value :: forecast
      real(c_double), value :: probability
      real(c_double), intent(inout) :: quantiles(*)
      integer(c_int64_t), value :: count
    end function

    integer(c_int) function artesian_get_scores(forecast, options, scores) bind(c)
      import
      type(c_ptr), value :: forecast
      character(kind=c_char), intent(in) :: options(*)
      type(artesian_scores), intent(inout) :: scores
    end function

    integer(c_int) function artesian_write_forecast(forecast, path) bind(c)
      import
      type(c_ptr), value :: forecast
      character(kind=c_char), intent(in) :: path(*)
    end function
  end interface
end module
