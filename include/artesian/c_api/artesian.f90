! The Fortran 2008 interface. Link artesian::fortran, and see docs/c_interface.md.
!
! Each procedure is the function of c_api.h with the same name, and returns its status. Arrays carry
! their sizes, trailing blanks of text are dropped, and indices, levels and workers start at 1. A
! handle that receives a result is freed first. Assignment copies a handle, not its object.
module artesian
  use, intrinsic :: iso_c_binding
  use artesian_bindings
  implicit none
  private

  public :: ARTESIAN_OK, ARTESIAN_FINISHED, ARTESIAN_WAITING
  public :: ARTESIAN_ERROR, ARTESIAN_INVALID_ARGUMENT, ARTESIAN_OUT_OF_MEMORY
  public :: ARTESIAN_CONVERGED, ARTESIAN_COMPLETE, ARTESIAN_BUDGET, ARTESIAN_STOPPED
  public :: artesian_progress, artesian_summary, artesian_estimate, artesian_scores
  public :: artesian_model, artesian_observer, artesian_get_error_message, artesian_check

  abstract interface
    ! Sets every output. Any result but 0 counts as a failed run.
    integer function artesian_model(theta, outputs, level, worker)
      import :: c_double
      real(c_double), intent(in) :: theta(:)
      real(c_double), intent(out) :: outputs(:)
      integer, intent(in) :: level, worker
    end function

    ! Any result but 0 stops the calibration.
    integer function artesian_observer(progress)
      import :: artesian_progress
      type(artesian_progress), intent(in) :: progress
    end function
  end interface

  type :: host_callbacks
    procedure(artesian_model), pointer, nopass :: model => null()
    procedure(artesian_observer), pointer, nopass :: observer => null()
  end type

  type, public :: artesian_run
    integer(c_int64_t) :: id = -1
    integer :: level = 1
  end type

  type, public :: artesian_study
    type(c_ptr), private :: handle = c_null_ptr
    type(host_callbacks), pointer, private :: callbacks => null()
  contains
    procedure :: create, add_parameter, add_field, get_field_values, get_parameter_count
    procedure :: set_observations, read_observations, get_row_count, get_column
    procedure, private :: set_numeric_column, set_text_column
    generic :: set_column => set_numeric_column, set_text_column
    procedure :: set_sampler, set_surrogate, add_gp_error, set_likelihood, set_model_options
    procedure :: set_executor, set_seed, set_checkpoint, set_observer
    procedure :: calibrate, start, load_posterior
    procedure :: destroy => destroy_study
  end type

  type, public :: artesian_calibration
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: ask, tell, tell_failure, get_progress, get_posterior
    procedure :: destroy => destroy_calibration
  end type

  type, public :: artesian_posterior
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: get_summary, get_summary_text, get_parameter_name, get_estimate
    procedure :: get_draws, get_weights, write_draws, write_report, predict, predict_scenario
    procedure :: save => save_posterior
    procedure :: destroy => destroy_posterior
  end type

  type, public :: artesian_forecast
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: get_rows, get_mean, get_quantile, get_scores
    procedure :: write => write_forecast
    procedure :: destroy => destroy_forecast
  end type

contains

  ! The message of this thread's last error.
  function artesian_get_error_message() result(message)
    character(:), allocatable :: message
    call copy_from_c(artesian_get_last_error(), message)
  end function

  ! After an error, prints its message and stops the program.
  subroutine artesian_check(status)
    use, intrinsic :: iso_fortran_env, only: error_unit
    integer, intent(in) :: status
    character(:), allocatable :: message
    if (status >= 0) return
    message = artesian_get_error_message()
    write (error_unit, '(a)') message
    stop 1
  end subroutine

  ! ---- The study ----

  integer function create(self) result(status)
    class(artesian_study), intent(inout) :: self
    call self%destroy()
    status = artesian_create_study(self%handle)
  end function

  subroutine destroy_study(self)
    class(artesian_study), intent(inout) :: self
    call artesian_destroy_study(self%handle)
    self%handle = c_null_ptr
    if (associated(self%callbacks)) deallocate(self%callbacks)
  end subroutine

  integer function add_parameter(self, name, distribution, arguments) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: name, distribution
    real(c_double), intent(in) :: arguments(:)
    status = artesian_add_parameter(self%handle, to_c(name), to_c(distribution), arguments, &
                                    size(arguments, kind=c_int64_t))
  end function

  ! `points` has a column of coordinates for each point.
  integer function add_field(self, name, kernel, points, options) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: name, kernel
    real(c_double), intent(in) :: points(:, :)
    character(*), intent(in), optional :: options
    status = artesian_add_field(self%handle, to_c(name), to_c(kernel), to_c(options), points, &
                                size(points, 2, c_int64_t), size(points, 1, c_int64_t))
  end function

  recursive integer function get_field_values(self, name, theta, values) result(status)
    class(artesian_study), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: theta(:)
    real(c_double), intent(inout) :: values(:)
    status = artesian_get_field_values(self%handle, to_c(name), theta, size(theta, kind=c_int64_t), &
                                       values, size(values, kind=c_int64_t))
  end function

  integer function get_parameter_count(self, count) result(status)
    class(artesian_study), intent(in) :: self
    integer, intent(out) :: count
    integer(c_int64_t) :: long_count
    long_count = 0
    status = artesian_get_parameter_count(self%handle, long_count)
    count = int(long_count)
  end function

  integer function get_row_count(self, count) result(status)
    class(artesian_study), intent(in) :: self
    integer, intent(out) :: count
    integer(c_int64_t) :: long_count
    long_count = 0
    status = artesian_get_row_count(self%handle, long_count)
    count = int(long_count)
  end function

  integer function set_observations(self, values) result(status)
    class(artesian_study), intent(inout) :: self
    real(c_double), intent(in) :: values(:)
    status = artesian_set_observations(self%handle, values, size(values, kind=c_int64_t))
  end function

  integer function read_observations(self, path, options) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    status = artesian_read_observations(self%handle, to_c(path), to_c(options))
  end function

  integer function set_numeric_column(self, name, numbers) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: numbers(:)
    status = artesian_set_column(self%handle, to_c(name), numbers, size(numbers, kind=c_int64_t))
  end function

  integer function set_text_column(self, name, texts) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: name, texts(:)
    character(kind=c_char), allocatable, target :: cells(:, :)
    type(c_ptr), allocatable :: pointers(:)
    integer :: row
    allocate(cells(len(texts) + 1, size(texts)), pointers(size(texts)))
    do row = 1, size(texts)
      cells(:len_trim(texts(row)) + 1, row) = to_c(texts(row))
      pointers(row) = c_loc(cells(1, row))
    end do
    status = artesian_set_text_column(self%handle, to_c(name), pointers, size(texts, kind=c_int64_t))
  end function

  integer function get_column(self, name, numbers) result(status)
    class(artesian_study), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(out) :: numbers(:)
    integer :: count
    status = self%get_row_count(count)
    allocate(numbers(count))
    if (status < 0) return
    status = artesian_get_column(self%handle, to_c(name), numbers, int(count, c_int64_t))
  end function

  integer function set_sampler(self, sampler) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: sampler
    status = artesian_set_sampler(self%handle, to_c(sampler))
  end function

  integer function set_surrogate(self, surrogate) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: surrogate
    status = artesian_set_surrogate(self%handle, to_c(surrogate))
  end function

  integer function set_likelihood(self, likelihood) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: likelihood
    status = artesian_set_likelihood(self%handle, to_c(likelihood))
  end function

  integer function set_model_options(self, options) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: options
    status = artesian_set_model_options(self%handle, to_c(options))
  end function

  integer function set_executor(self, executor) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: executor
    status = artesian_set_executor(self%handle, to_c(executor))
  end function

  integer function add_gp_error(self, kernel, options) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: kernel
    character(*), intent(in), optional :: options
    status = artesian_add_gp_error(self%handle, to_c(kernel), to_c(options))
  end function

  integer function set_seed(self, seed) result(status)
    class(artesian_study), intent(inout) :: self
    integer, intent(in) :: seed
    status = artesian_set_seed(self%handle, int(seed, c_int64_t))
  end function

  integer function set_checkpoint(self, directory, options) result(status)
    class(artesian_study), intent(inout) :: self
    character(*), intent(in) :: directory
    character(*), intent(in), optional :: options
    status = artesian_set_checkpoint(self%handle, to_c(directory), to_c(options))
  end function

  integer function set_observer(self, observer) result(status)
    class(artesian_study), intent(inout) :: self
    procedure(artesian_observer) :: observer
    if (.not. associated(self%callbacks)) allocate(self%callbacks)
    self%callbacks%observer => observer
    status = artesian_set_observer(self%handle, c_funloc(call_observer), c_loc(self%callbacks))
  end function

  integer function calibrate(self, model, posterior) result(status)
    class(artesian_study), intent(in) :: self
    procedure(artesian_model) :: model
    type(artesian_posterior), intent(inout) :: posterior
    type(host_callbacks), target :: callbacks
    callbacks%model => model
    call posterior%destroy()
    status = artesian_calibrate(self%handle, c_funloc(call_model), c_loc(callbacks), posterior%handle)
  end function

  integer function start(self, calibration) result(status)
    class(artesian_study), intent(in) :: self
    type(artesian_calibration), intent(inout) :: calibration
    call calibration%destroy()
    status = artesian_start(self%handle, calibration%handle)
  end function

  integer function load_posterior(self, path, posterior) result(status)
    class(artesian_study), intent(in) :: self
    character(*), intent(in) :: path
    type(artesian_posterior), intent(inout) :: posterior
    call posterior%destroy()
    status = artesian_load_posterior(self%handle, to_c(path), posterior%handle)
  end function

  ! ---- Ask and tell ----

  subroutine destroy_calibration(self)
    class(artesian_calibration), intent(inout) :: self
    call artesian_destroy_calibration(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function ask(self, run, theta) result(status)
    class(artesian_calibration), intent(inout) :: self
    type(artesian_run), intent(out) :: run
    real(c_double), intent(inout) :: theta(:)
    integer(c_int) :: level
    level = 0
    status = artesian_ask(self%handle, run%id, level, theta, size(theta, kind=c_int64_t))
    run%level = level + 1
  end function

  integer function tell(self, run, outputs) result(status)
    class(artesian_calibration), intent(inout) :: self
    type(artesian_run), intent(in) :: run
    real(c_double), intent(in) :: outputs(:)
    status = artesian_tell(self%handle, run%id, outputs, size(outputs, kind=c_int64_t))
  end function

  integer function tell_failure(self, run, reason) result(status)
    class(artesian_calibration), intent(inout) :: self
    type(artesian_run), intent(in) :: run
    character(*), intent(in) :: reason
    status = artesian_tell_failure(self%handle, run%id, to_c(reason))
  end function

  integer function get_progress(self, progress) result(status)
    class(artesian_calibration), intent(in) :: self
    type(artesian_progress), intent(out) :: progress
    status = artesian_get_progress(self%handle, progress)
  end function

  integer function get_posterior(self, posterior) result(status)
    class(artesian_calibration), intent(in) :: self
    type(artesian_posterior), intent(inout) :: posterior
    call posterior%destroy()
    status = artesian_get_posterior(self%handle, posterior%handle)
  end function

  ! ---- The posterior ----

  subroutine destroy_posterior(self)
    class(artesian_posterior), intent(inout) :: self
    call artesian_destroy_posterior(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function get_summary(self, summary) result(status)
    class(artesian_posterior), intent(in) :: self
    type(artesian_summary), intent(out) :: summary
    status = artesian_get_summary(self%handle, summary)
  end function

  integer function get_summary_text(self, text) result(status)
    class(artesian_posterior), intent(in) :: self
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: address
    address = c_null_ptr
    status = artesian_get_summary_text(self%handle, address)
    call copy_from_c(address, text)
  end function

  integer function get_parameter_name(self, index, name) result(status)
    class(artesian_posterior), intent(in) :: self
    integer, intent(in) :: index
    character(:), allocatable, intent(out) :: name
    type(c_ptr) :: address
    address = c_null_ptr
    status = artesian_get_parameter_name(self%handle, int(index - 1, c_int64_t), address)
    call copy_from_c(address, name)
  end function

  integer function get_estimate(self, index, estimate) result(status)
    class(artesian_posterior), intent(in) :: self
    integer, intent(in) :: index
    type(artesian_estimate), intent(out) :: estimate
    status = artesian_get_estimate(self%handle, int(index - 1, c_int64_t), estimate)
  end function

  ! Indexed by parameter, draw and chain.
  integer function get_draws(self, draws) result(status)
    class(artesian_posterior), intent(in) :: self
    real(c_double), allocatable, intent(out) :: draws(:, :, :)
    type(artesian_summary) :: summary
    status = self%get_summary(summary)
    if (status < 0) return
    allocate(draws(summary%parameter_count, summary%draw_count, summary%chain_count))
    status = artesian_get_draws(self%handle, draws, size(draws, kind=c_int64_t))
  end function

  ! Indexed by draw and chain.
  integer function get_weights(self, weights) result(status)
    class(artesian_posterior), intent(in) :: self
    real(c_double), allocatable, intent(out) :: weights(:, :)
    type(artesian_summary) :: summary
    status = self%get_summary(summary)
    if (status < 0) return
    allocate(weights(summary%draw_count, summary%chain_count))
    status = artesian_get_weights(self%handle, weights, size(weights, kind=c_int64_t))
  end function

  integer function write_draws(self, path) result(status)
    class(artesian_posterior), intent(in) :: self
    character(*), intent(in) :: path
    status = artesian_write_draws(self%handle, to_c(path))
  end function

  integer function write_report(self, path, options) result(status)
    class(artesian_posterior), intent(in) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    status = artesian_write_report(self%handle, to_c(path), to_c(options))
  end function

  integer function save_posterior(self, path) result(status)
    class(artesian_posterior), intent(in) :: self
    character(*), intent(in) :: path
    status = artesian_save_posterior(self%handle, to_c(path))
  end function

  integer function predict(self, forecast, options) result(status)
    class(artesian_posterior), intent(in) :: self
    type(artesian_forecast), intent(inout) :: forecast
    character(*), intent(in), optional :: options
    call forecast%destroy()
    status = artesian_predict(self%handle, to_c(options), forecast%handle)
  end function

  integer function predict_scenario(self, scenario, model, forecast, options) result(status)
    class(artesian_posterior), intent(in) :: self
    type(artesian_study), intent(in) :: scenario
    procedure(artesian_model) :: model
    type(artesian_forecast), intent(inout) :: forecast
    character(*), intent(in), optional :: options
    type(host_callbacks), target :: callbacks
    callbacks%model => model
    call forecast%destroy()
    status = artesian_predict_scenario(self%handle, scenario%handle, c_funloc(call_model), &
                                       c_loc(callbacks), to_c(options), forecast%handle)
  end function

  ! ---- Forecasts ----

  subroutine destroy_forecast(self)
    class(artesian_forecast), intent(inout) :: self
    call artesian_destroy_forecast(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function get_rows(self, rows) result(status)
    class(artesian_forecast), intent(in) :: self
    integer, allocatable, intent(out) :: rows(:)
    integer(c_int64_t), allocatable :: indices(:)
    integer(c_int64_t) :: count
    count = 0
    status = artesian_get_forecast_size(self%handle, count)
    if (status < 0) return
    allocate(indices(count))
    status = artesian_get_forecast_rows(self%handle, indices, count)
    rows = int(indices) + 1
  end function

  integer function get_mean(self, means) result(status)
    class(artesian_forecast), intent(in) :: self
    real(c_double), allocatable, intent(out) :: means(:)
    integer(c_int64_t) :: count
    count = 0
    status = artesian_get_forecast_size(self%handle, count)
    if (status < 0) return
    allocate(means(count))
    status = artesian_get_forecast_mean(self%handle, means, count)
  end function

  integer function get_quantile(self, probability, quantiles) result(status)
    class(artesian_forecast), intent(in) :: self
    real(c_double), intent(in) :: probability
    real(c_double), allocatable, intent(out) :: quantiles(:)
    integer(c_int64_t) :: count
    count = 0
    status = artesian_get_forecast_size(self%handle, count)
    if (status < 0) return
    allocate(quantiles(count))
    status = artesian_get_forecast_quantile(self%handle, probability, quantiles, count)
  end function

  integer function get_scores(self, scores, options) result(status)
    class(artesian_forecast), intent(in) :: self
    type(artesian_scores), intent(out) :: scores
    character(*), intent(in), optional :: options
    status = artesian_get_scores(self%handle, to_c(options), scores)
  end function

  integer function write_forecast(self, path) result(status)
    class(artesian_forecast), intent(in) :: self
    character(*), intent(in) :: path
    status = artesian_write_forecast(self%handle, to_c(path))
  end function

  ! ---- Conversions ----

  ! gfortran keeps the length of a deferred-length result in a static variable, which threads would
  ! share. An array has no such variable.
  pure recursive function to_c(text) result(characters)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable :: characters(:)
    characters = [c_null_char]
    if (present(text)) characters = transfer(trim(text) // c_null_char, characters)
  end function

  subroutine copy_from_c(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: characters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import :: c_ptr, c_size_t
        type(c_ptr), value :: string
      end function
    end interface
    if (.not. c_associated(address)) then
      text = ""
      return
    end if
    call c_f_pointer(address, characters, [strlen(address)])
    allocate(character(size(characters)) :: text)
    text = transfer(characters, text)
  end subroutine

  recursive integer(c_int) function call_model(theta, parameter_count, outputs, output_count, &
                                               level, worker, user_data) bind(c, name="")
    integer(c_int64_t), value :: parameter_count, output_count
    real(c_double), intent(in) :: theta(parameter_count)
    real(c_double), intent(inout) :: outputs(output_count)
    integer(c_int), value :: level, worker
    type(c_ptr), value :: user_data
    type(host_callbacks), pointer :: callbacks
    call c_f_pointer(user_data, callbacks)
    call_model = callbacks%model(theta, outputs, level + 1, worker + 1)
  end function

  integer(c_int) function call_observer(progress, user_data) bind(c, name="")
    type(artesian_progress), intent(in) :: progress
    type(c_ptr), value :: user_data
    type(host_callbacks), pointer :: callbacks
    call c_f_pointer(user_data, callbacks)
    call_observer = callbacks%observer(progress)
  end function

end module
